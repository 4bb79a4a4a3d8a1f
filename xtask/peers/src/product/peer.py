"""The peers that come as Python modules. `frames` and `survey` print the least seconds of a warm
frame, and the number of pixels that it covers."""

import sys
import time


def least(work):
    work()
    best, start = float("inf"), time.perf_counter()
    while time.perf_counter() - start < 3:
        before = time.perf_counter()
        work()
        best = min(best, time.perf_counter() - before)
    return best


def numbers(text):
    return [float(it) for it in text.split(",")]


def opened(model, size):
    import f3d

    f3d.Log.set_verbose_level(f3d.Log.QUIET)
    engine = f3d.Engine.create_egl()
    engine.window.size = size
    engine.scene.add(model)
    return engine


def picture(model, output):
    engine = opened(model, (512, 512))
    engine.window.render_to_image().save(output)


def frames(model, environment, eye, target, degrees):
    engine = opened(model, (1920, 1080))
    engine.options["render.hdri.file"] = environment
    engine.options["render.hdri.ambient"] = True
    # Its quickest kind.
    engine.options["render.effect.antialiasing.mode"] = "fxaa"
    camera = engine.window.camera
    camera.position, camera.focal_point = numbers(eye), numbers(target)
    camera.view_up, camera.view_angle = (0, 1, 0), float(degrees)
    # With no reading back. Its threads may lag by a frame, so several are timed together.
    seconds = least(lambda: [engine.window.render() for _ in range(4)]) / 4
    alphas = bytes(engine.window.render_to_image(True).content)[3::4]
    print(seconds, sum(it > 127 for it in alphas))


def survey(model, threads, eye, target, degrees):
    import open3d

    caster, threads = open3d.t.geometry.RaycastingScene(), int(threads)
    caster.add_triangles(open3d.t.geometry.TriangleMesh.from_legacy(open3d.io.read_triangle_mesh(model)))
    # Its angle is the horizontal one, and making the rays is not counted.
    rays = caster.create_rays_pinhole(float(degrees), numbers(target), numbers(eye), (0, -1, 0), 640, 480)
    seconds = least(lambda: caster.cast_rays(rays, nthreads=threads))
    print(seconds, int(caster.cast_rays(rays)["t_hit"].isfinite().numpy().sum()))


{"picture": picture, "frames": frames, "survey": survey}[sys.argv[1]](*sys.argv[2:])
