//! Videos, against the pictures that they are made of.

use std::process::Command;

use floe::render::Picture;

use super::bench::Bench;
use crate::cli::Outcome;

#[test]
fn a_video_that_cannot_be_made_is_refused_and_leaves_nothing() {
    let bench = Bench::fountain();
    bench.floe("render g.floe --size 161x90 --out a.mp4").fails(2, &["a.mp4", "even"]);
    bench.floe("render g.floe --out a#.mp4").fails(2, &["leave out every #"]);
    let mut alone = Command::new(env!("CARGO_BIN_EXE_floe"));
    alone.current_dir(bench.path("")).env("PATH", bench.path(""));
    alone.args("render g.floe --frames 100000000 --out a.mp4".split(' '));
    Outcome::of(&mut alone).fails(1, &["a.mp4", "needs the program ffmpeg"]);
    assert_eq!(bench.list(""), ["g.floe"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_video_has_the_frames_their_colours_and_their_rate_on_any_threads() {
    let bench = Bench::fountain();
    let run = |line: &str| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        let output = command.args(words).current_dir(bench.path("")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    for background in ["#c03010", "transparent"] {
        let render =
            format!("render g.floe --frames 9 --fps 25 --size 320x180 --background {background}");
        bench.floe(&format!("{render} --out f#.png")).ok();
        bench.floe(&format!("{render} --threads 1 --out a.mp4")).ok();
        bench.floe(&format!("{render} --threads 3 --out=-b:%d.mp4")).ok();
        let [one, three] =
            ["a.mp4", "-b:%d.mp4"].map(|name| std::fs::read(bench.path(name)).unwrap());
        assert!(one == three);

        let stream = run(
            "ffprobe -v error -of csv -show_entries stream=codec_name,pix_fmt,r_frame_rate a.mp4",
        );
        assert_eq!(String::from_utf8(stream).unwrap().trim(), "stream,h264,yuv420p,25/1");
        let decoded = run("ffmpeg -v error -i a.mp4 -f rawvideo -pix_fmt rgba -");
        assert_eq!(decoded.len(), 9 * 320 * 180 * 4);
        for (frame, pixels) in (1..).zip(decoded.as_chunks().0.chunks(320 * 180)) {
            let shown = Picture { size: [320, 180], rgba: pixels.to_vec() };
            let difference = shown.difference(&bench.picture(&format!("f{frame}.png")).on_black());
            assert!(difference < 2.0, "{background}, frame {frame}: {difference}");
        }
    }
}
