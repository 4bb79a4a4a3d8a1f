//! The frames that temporal anti-aliasing remembers. It keeps them as they were drawn, and not their
//! average, so that a frame depends on just three before it, and a job can start anywhere.

use crate::engines::Engines;
use crate::film::Pass;
use crate::stage::Stage;
use crate::{Antialiasing, Error, Region};
use gmath::glam::DMat4;
use gmath::{Camera, Mat4, Vec2, Vec3};

const KEPT: usize = Antialiasing::HISTORY as usize;

struct Past {
    pixels: Vec<[f32; 4]>,
    camera: Camera,
    /// Of each object.
    transforms: Vec<Mat4>,
}

#[derive(Default)]
pub(crate) struct History {
    /// The latest first.
    frames: Vec<Past>,
    /// The frame that may go on from them, with its size and region.
    next: Option<(u32, [u32; 2], Region)>,
}

impl History {
    /// Draws a frame, and gives its average with those before.
    pub(crate) fn advance(
        &mut self,
        engines: &mut Engines,
        stage: &Stage,
        (frame, pass): (u32, Pass),
        mut draw: impl FnMut(&mut Engines, &Pass, &mut Vec<[f32; 4]>) -> Result<(), Error>,
    ) -> Result<Vec<[f32; 4]>, Error> {
        let count = KEPT as u32 + 1;
        let mut take = |frame: u32| {
            let (mut pixels, transforms) =
                (Vec::new(), stage.scene.objects.iter().map(|it| it.transform).collect());
            draw(engines, &pass.shifted(frame % count, count).0, &mut pixels)?;
            Ok::<_, Error>(Past { pixels, camera: pass.camera, transforms })
        };
        if self.next.take() != Some((frame, pass.size, pass.region)) {
            self.frames = (1..count)
                .map(|back| take(frame % count + count - back))
                .collect::<Result<_, _>>()?;
        }
        let now = take(frame)?;
        let survey = engines.survey(stage, &pass.camera, pass.size, pass.region)?;
        let (size, corner) =
            (Vec2::from(pass.size.map(|it| it as f32)), pass.region.corner.map(|it| it as usize));
        // For each object, from where it is before the eye now to where it was in each picture.
        let moves = |object: usize| -> [Mat4; KEPT] {
            let to_own = now.transforms[object].as_dmat4().inverse()
                * DMat4::from_translation(now.camera.position.as_dvec3());
            std::array::from_fn(|i| {
                let Past { camera, transforms, .. } = &self.frames[i];
                let to_eye = DMat4::from_translation(-camera.position.as_dvec3())
                    * transforms[object].as_dmat4();
                Camera { position: Vec3::ZERO, ..*camera }.view_projection()
                    * (to_eye * to_own).as_mat4()
            })
        };
        let (moves, [width, height]) = (
            Vec::from_iter((0..now.transforms.len()).map(moves)),
            survey.size.map(|it| it as usize),
        );
        let motion = |[x, y]: [usize; 2]| {
            // An edge moves with what is in front.
            let near = |at: usize, end: usize| at.saturating_sub(1)..end.min(at + 2);
            let neighbours =
                near(y, height).flat_map(|y| near(x, width).map(move |x| y * width + x));
            let at = neighbours
                .min_by(|&a, &b| survey.depths[a].total_cmp(&survey.depths[b]))
                .unwrap_or(0);
            let Some(moves) = moves.get(survey.objects[at] as usize) else {
                return [Vec2::INFINITY; KEPT];
            };
            let place =
                Vec2::new((corner[0] + at % width) as f32, (corner[1] + at / width) as f32) + 0.5;
            let ray = Camera { position: Vec3::ZERO, ..now.camera }
                .ray(place.x / size.x, place.y / size.y);
            moves.map(|to_clip| {
                let clip = to_clip * ray.at(survey.depths[at]).extend(1.0);
                (Vec2::new(clip.x, -clip.y) / clip.w.max(0.0) * 0.5 + 0.5) * size - place
            })
        };
        let earlier = std::array::from_fn(|i| &self.frames[i].pixels[..]);
        let average = post::average_with_earlier(&now.pixels, width, earlier, motion);
        self.frames.truncate(KEPT - 1);
        self.frames.insert(0, now);
        self.next = Some((frame.wrapping_add(1), pass.size, pass.region));
        Ok(average)
    }
}
