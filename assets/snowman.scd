# A snowman of stretched spheres, under a spot light.
(Material snow (color .9 .92 1) (ka .25) (kd .75) (ks .05) (ksp 12))
(Material ice (color .3 .45 .7) (ka .3) (kd .5) (ks .35) (ksp 80))
(Material coal (color .05 .05 .05) (ka .3) (kd .5) (ks .4) (ksp 40))
(Material carrot (color 1 .45 .1) (ka .35) (kd .7))

(Sphere ball (material snow))
(Sphere pond (material ice))
(Sphere lump (radius .08) (material coal))
(Sphere nose (material carrot))

(Light sky (type 3) (color .8 .8 1))
(Light moon (type 0) (color .3 .3 .4))
(Light lamp (type 2) (color .9 .8 .6) (angularfalloff 14))
(Camera eye (l -.4) (r .4) (b -.4) (t .2) (n 1))

(G head
   (I skull ball (S .55 .5 .55))
   (I left lump (T -.2 .15 .47))
   (I right lump (T .2 .15 .47))
   (I middle nose (S .07 .07 .3) (T 0 0 .6)))
(G world
   (I floor pond (S 3 .01 3))
   (I body ball (S 1 .85 1) (T 0 .8 0))
   (I top head (R {5*6 + t} 0 1 0) (T 0 {.8 + .85 + .4} 0))
   (I a sky)
   (I b moon (R -50 1 0 0) (R 70 0 1 0))
   (I c lamp (T 0 0 7) (R -40 1 0 0) (R -35 0 1 0))
   (I d eye (T 0 2 6.5)))
(Render world)
