//! The filters against what a pixel truly sees.

use crate::plane::{self, Weighting};
use texel::gmath::Vec4;
use texel::{Content, Image, Sampler, Texture};

#[test]
fn on_a_receding_checker_each_filter_comes_near_the_truth_that_it_aims_at() {
    let (pixels, lookups) = (plane::checker(), plane::lookups(29));
    let texture = Texture::new(Image::new(1024, 1024, &pixels), Content::Data).unwrap();
    for (sampler, weighting, least) in
        [(Sampler::ANISOTROPIC, Weighting::Box, 35.0), (Sampler::EWA, Weighting::Gaussian, 32.4)]
    {
        let truth = plane::truth(&pixels, weighting, 29);
        let [own, trilinear] = [sampler, Sampler::TRILINEAR].map(|sampler| {
            let mut colors = vec![Vec4::ZERO; lookups.len()];
            texture.sample_all(&sampler, &lookups, &mut colors);
            plane::psnr(colors.iter().zip(&truth).map(|(&a, &b)| a - b))
        });
        assert!(
            own >= least && trilinear < 25.0,
            "{sampler:?}: {own} dB, and {trilinear} trilinear"
        );
    }
}
