//! Skins and animations.

use super::document::Document;
use super::nodes::Tree;
use super::schema::{self, Whole};
use gmath::Mat4;
use scene::{Animation, Channel, Interpolation, Property, Skin};

impl Document<'_> {
    pub(super) fn skin(&self, index: Whole, tree: &Tree) -> Result<Skin, String> {
        let skin = index.within(&self.root.skins, "skins")?;
        let read = || {
            let unbind = match skin.inverse_bind_matrices {
                Some(accessor) => self.elements::<f32, Mat4>(accessor, 0..skin.joints.len())?,
                None => vec![Mat4::IDENTITY; skin.joints.len()],
            };
            let joint =
                |(node, unbind): (&Whole, _)| Ok((*node.within(&tree.places, "nodes")?, unbind));
            skin.joints.iter().zip(unbind).map(joint).collect::<Result<_, String>>()
        };
        Ok(Skin { joints: read().map_err(|cause| format!("skins[{index}]: {cause}"))? })
    }

    /// A channel that is broken is left out, and added to `causes`.
    pub(super) fn animations(&self, tree: &Tree, causes: &mut Vec<String>) -> Vec<Animation> {
        let convert = |(i, animation): (usize, &schema::Animation)| {
            let (mut channels, mut first_fault) = (Vec::new(), None);
            for (c, channel) in animation.channels.iter().enumerate() {
                match self.channel(channel, animation, tree) {
                    Ok(channel) => channels.extend(channel),
                    Err(cause) => _ = first_fault.get_or_insert((c, cause)),
                }
            }
            causes.extend(first_fault.map(|(c, cause)| {
                format!("animations[{i}].channels[{c}]: {cause}; it is left out")
            }));
            Animation { name: animation.name.clone().unwrap_or_default(), channels }
        };
        self.root.animations.iter().enumerate().map(convert).collect()
    }

    /// `None` if it moves what only an extension can.
    fn channel(
        &self,
        channel: &schema::Channel,
        animation: &schema::Animation,
        tree: &Tree,
    ) -> Result<Option<Channel>, String> {
        let (node, property, width) = match (channel.target.node, &*channel.target.path) {
            (Some(node), "translation") => (node, Property::Translation, Some(3)),
            (Some(node), "rotation") => (node, Property::Rotation, Some(4)),
            (Some(node), "scale") => (node, Property::Scale, Some(3)),
            (Some(node), "weights") => (node, Property::Weights, None),
            _ => return Ok(None),
        };
        let sampler = channel.sampler.within(&animation.samplers, "samplers")?;
        let (interpolation, parts) = match &*sampler.interpolation {
            "STEP" => (Interpolation::Step, 1),
            "CUBICSPLINE" => (Interpolation::Cubic, 3),
            _ => (Interpolation::Linear, 1),
        };
        let (times, values) =
            (self.numbers::<f32>(sampler.input)?, self.numbers::<f32>(sampler.output)?);
        let entries = times.len() * parts;
        if !times.is_sorted() || !times.iter().chain(&values).all(|it| it.is_finite()) {
            return Err("its times are out of order, or a number is not finite".into());
        } else if entries == 0 || values.len() != entries * width.unwrap_or(values.len() / entries)
        {
            return Err(format!("it has {} numbers for {} keys", values.len(), times.len()));
        }
        let node = *node.within(&tree.places, "nodes")?;
        Ok(Some(Channel { node, property, interpolation, times, values }))
    }
}
