//! A soft ball falls, squashes and bounces, and its tree is refitted for each frame:
//! `cargo run --release -p durer-trace --example bounce -- bounce.gif`.

mod ball;
mod film;

const SIZE: [u32; 2] = [240, 320];
const FRAMES: usize = 150;
const HUNDREDTHS_PER_FRAME: u16 = 2;

fn main() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let path = std::env::args_os().nth(1).unwrap_or("bounce.gif".into());
    let [width, height] = SIZE.map(|side| side as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut film = film::Film::new()?;
    for _ in 0..FRAMES {
        let mut pixels = film.frame(SIZE)?;
        let frame = gif::Frame::from_rgba_speed(width, height, pixels.as_flattened_mut(), 10);
        encoder.write_frame(&gif::Frame { delay: HUNDREDTHS_PER_FRAME, ..frame })?;
        film.advance(f32::from(HUNDREDTHS_PER_FRAME) / 100.0)?;
    }
    std::fs::write(&path, encoder.into_inner()?)?;
    println!("wrote {}", path.display());
    Ok(())
}

#[test]
fn the_ball_falls_freely_squashes_and_comes_back_lower_and_round() {
    let mut ball = ball::Ball::new().unwrap();
    let track = Vec::from_iter((0..200).map(|_| {
        ball.advance(0.01);
        ball.skin.bounds()
    }));
    assert!((track[39].center().y - (ball::START - 0.5 * 9.81 * 0.4 * 0.4)).abs() < 3e-3);
    let flattest = track.iter().map(|it| it.size()).min_by(|a, b| a.y.total_cmp(&b.y)).unwrap();
    assert!(flattest.y < 0.8 && flattest.x > 1.02, "{flattest}");
    let highest = track[80..].iter().max_by(|a, b| a.center().y.total_cmp(&b.center().y)).unwrap();
    assert!((0.9..ball::START).contains(&highest.center().y), "{highest:?}");
    assert!((highest.size().y - 1.0).abs() < 0.1 && track.iter().all(|it| it.min.y >= 0.0));
}
