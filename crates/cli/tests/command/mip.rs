use crate::Folder;
use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, Rgb32FImage, RgbaImage};

fn with_image(name: &str, image: impl Into<DynamicImage>) -> Folder {
    let folder = Folder::new();
    image.into().save(folder.0.path().join(name)).unwrap();
    folder
}

fn ktx2_levels(folder: &Folder, name: &str) -> (ktx2::Format, Vec<Vec<u8>>) {
    let file = ktx2::Reader::new(folder.read(name)).unwrap();
    (file.header().format.unwrap(), file.levels().map(|level| level.data.to_vec()).collect())
}

#[test]
fn a_checker_turns_188_in_every_container() {
    let folder =
        with_image("c.png", GrayImage::from_fn(6, 2, |x, y| [255 * ((x + y) % 2) as u8].into()));
    let base =
        [0, 255, 0, 255, 0, 255, 255, 0, 255, 0, 255, 0].map(|it| [it, it, it, 255]).concat();
    let levels = vec![base, [188, 188, 188, 255].repeat(3), vec![188, 188, 188, 255]];

    folder.run("mip c.png -o c.KTX2");
    assert_eq!(ktx2_levels(&folder, "c.KTX2"), (ktx2::Format::R8G8B8A8_SRGB, levels.clone()));

    folder.run("mip c.png -o c.dds");
    let dds = ddsfile::Dds::read(&folder.read("c.dds")[..]).unwrap();
    assert_eq!(dds.get_dxgi_format(), Some(ddsfile::DxgiFormat::R8G8B8A8_UNorm_sRGB));
    assert_eq!((dds.get_width(), dds.get_height(), dds.get_num_mipmap_levels()), (6, 2, 3));
    assert_eq!(
        (dds.data, dds.header.spf.flags),
        (levels.concat(), ddsfile::PixelFormatFlags::FOURCC)
    );

    let sheet = image::load_from_memory(&folder.run("mip c.png -o -")).unwrap().into_luma8();
    assert_eq!(*sheet, [0, 255, 0, 255, 0, 255, 188, 188, 188, 255, 0, 255, 0, 255, 0, 188, 0, 0]);
}

#[test]
fn data_keeps_its_channels_and_light_its_range() {
    let folder = with_image(
        "h.png",
        ImageBuffer::<Luma<u16>, _>::from_raw(3, 1, vec![900, 300, 60_000]).unwrap(),
    );
    folder.run("mip h.png -o h.ktx2 --content data --filter min");
    let (format, levels) = ktx2_levels(&folder, "h.ktx2");
    assert_eq!((format, &levels[1][..]), (ktx2::Format::R16_UNORM, &300u16.to_le_bytes()[..]));

    let folder =
        with_image("sky.hdr", Rgb32FImage::from_fn(2, 1, |x, _| Rgb([[1.0, 64.0][x as usize]; 3])));
    folder.run("mip sky.hdr -o sky.ktx2");
    let (format, levels) = ktx2_levels(&folder, "sky.ktx2");
    let mean = f32::from_le_bytes(levels[1].as_chunks().0[0]);
    assert!(format == ktx2::Format::R32G32B32A32_SFLOAT && (mean - 32.5).abs() < 1e-4, "{mean}");
    assert_eq!(
        *image::load_from_memory(&folder.run("mip sky.hdr -o -")).unwrap().into_luma8(),
        [255; 3]
    );
}

#[test]
fn an_alpha_test_keeps_a_cut_out_from_vanishing() {
    let solid = |x: u32, y: u32| {
        (x, y) == (0, 0) || (x, y) == (1, 1) || (x, y) == (2, 0) || (x, y) == (4, 1)
    };
    let folder = with_image(
        "leaf.png",
        RgbaImage::from_fn(8, 2, |x, y| [0, 200, 0, 255 * u8::from(solid(x, y))].into()),
    );
    let passing = ["", " --alpha-test 0.75"].map(|option| {
        folder.run(&format!("mip leaf.png -o leaf.ktx2{option}"));
        ktx2_levels(&folder, "leaf.ktx2").1[1].chunks(4).filter(|texel| texel[3] >= 192).count()
    });
    assert_eq!(passing, [0, 1]);
}

#[test]
fn bad_images_give_one_line_and_leave_earlier_output_alone() {
    let folder = with_image("wide.png", GrayImage::new(16_385, 1));
    GrayImage::new(2, 2).save(folder.0.path().join("grey.png")).unwrap();
    folder.write("cut.png", &folder.read("grey.png")[..40]);
    folder.write("out.dds", "earlier");
    for (arguments, cause) in [
        ("none.png -o out.dds", "none.png: "),
        ("cut.png -o out.dds", "cut.png: "),
        ("a.obj -o out.dds", "a.obj: "),
        ("wide.png -o out.dds", "at most 16384"),
        ("grey.png -o out.dds --content normals", "at least 2"),
        ("grey.png -o grey.png", "would replace"),
    ] {
        let (status, _, errors) = folder.run_with(&format!("mip {arguments}"), "");
        assert!(status == 1 && errors.lines().count() == 1 && errors.contains(cause), "{errors}");
    }
    assert_eq!(folder.read("out.dds"), b"earlier");
    assert_eq!(folder.run_with("mip grey.png -o out.tga", "").0, 2);
}
