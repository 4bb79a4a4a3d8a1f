//! Mip chains in the files that GPU programs load.

use super::Chain;
use anyhow::{Result, anyhow, ensure};
use ddsfile::{
    AlphaMode, D3D10ResourceDimension, Dds, DxgiFormat, NewDxgiParams, PixelFormatFlags,
};
use image::ColorType;
use ktx2::{Format, Header, Index, LevelIndex, dfd};
use std::io::Write;
use texel::Content;

fn formats(chain: &Chain) -> (Format, DxgiFormat) {
    let is_srgb = matches!(chain.content, Content::Color | Content::ColorAndData);
    match chain.color {
        ColorType::L8 => (Format::R8_UNORM, DxgiFormat::R8_UNorm),
        ColorType::La8 => (Format::R8G8_UNORM, DxgiFormat::R8G8_UNorm),
        ColorType::Rgba8 if is_srgb => (Format::R8G8B8A8_SRGB, DxgiFormat::R8G8B8A8_UNorm_sRGB),
        ColorType::Rgba8 => (Format::R8G8B8A8_UNORM, DxgiFormat::R8G8B8A8_UNorm),
        ColorType::L16 => (Format::R16_UNORM, DxgiFormat::R16_UNorm),
        ColorType::La16 => (Format::R16G16_UNORM, DxgiFormat::R16G16_UNorm),
        ColorType::Rgba16 => (Format::R16G16B16A16_UNORM, DxgiFormat::R16G16B16A16_UNorm),
        _ => (Format::R32G32B32A32_SFLOAT, DxgiFormat::R32G32B32A32_Float),
    }
}

pub(super) fn write_ktx2(chain: &Chain, sink: &mut dyn Write) -> Result<()> {
    let (format, [pixel_width, pixel_height]) = (formats(chain).0, chain.sizes[0]);
    let (mut basic, type_size) =
        dfd::Basic::from_format(format).map_err(|error| anyhow!("{error}"))?;
    if !chain.is_color() {
        basic.color_primaries = None;
    }
    let block = dfd::Block::Basic(basic).to_vec();
    let descriptor = [&(4 + block.len() as u32).to_le_bytes()[..], &block].concat();
    let descriptor_start = Header::LENGTH + chain.sizes.len() * LevelIndex::LENGTH;
    let index = Index {
        dfd_byte_offset: descriptor_start as u32,
        dfd_byte_length: descriptor.len() as u32,
        kvd_byte_offset: 0,
        kvd_byte_length: 0,
        sgd_byte_offset: 0,
        sgd_byte_length: 0,
    };
    let header = Header {
        format: Some(format),
        type_size,
        pixel_width,
        pixel_height,
        pixel_depth: 0,
        layer_count: 0,
        face_count: 1,
        level_count: chain.sizes.len() as u32,
        supercompression_scheme: None,
        index,
    };
    sink.write_all(&header.as_bytes())?;

    // The smallest level is stored first, and each starts on a multiple of 4 and of the texel's size.
    let (alignment, mut end) =
        (usize::from(chain.color.bytes_per_pixel()).max(4), descriptor_start + descriptor.len());
    let levels = Vec::from_iter(chain.levels().map(|level| level.1));
    let placed = Vec::from_iter(levels.into_iter().rev().map(|bytes| {
        let (start, padding) = (end.next_multiple_of(alignment), end.wrapping_neg() % alignment);
        end = start + bytes.len();
        (start as u64, padding, bytes)
    }));
    for &(byte_offset, _, bytes) in placed.iter().rev() {
        let byte_length = bytes.len() as u64;
        sink.write_all(
            &LevelIndex { byte_offset, byte_length, uncompressed_byte_length: byte_length }
                .as_bytes(),
        )?;
    }
    sink.write_all(&descriptor)?;
    for (_, padding, bytes) in placed {
        sink.write_all(&[0; 16][..padding])?;
        sink.write_all(bytes)?;
    }
    Ok(())
}

pub(super) fn write_dds(chain: Chain, mut sink: &mut dyn Write) -> Result<()> {
    ensure!(u32::try_from(chain.bytes.len()).is_ok(), "DDS holds less than 4 GiB; use .ktx2");
    let is_opacity = matches!(chain.content, Content::Color | Content::LinearColor);
    let mut file = Dds::new_dxgi(NewDxgiParams {
        width: chain.sizes[0][0],
        height: chain.sizes[0][1],
        depth: None,
        format: formats(&chain).1,
        mipmap_levels: Some(chain.sizes.len() as u32),
        array_layers: None,
        caps2: None,
        is_cubemap: false,
        resource_dimension: D3D10ResourceDimension::Texture2D,
        alpha_mode: if is_opacity { AlphaMode::Straight } else { AlphaMode::Custom },
    })?;
    // ddsfile also announces channel masks, and leaves them zero. Pillow then reads black.
    (file.header.spf.flags, file.header.spf.rgb_bit_count) = (PixelFormatFlags::FOURCC, None);
    file.data = chain.bytes;
    Ok(file.write(&mut sink)?)
}
