//! Arenas from images and ROS maps.

use image::{DynamicImage, GrayAlphaImage, GrayImage, ImageFormat, Luma, LumaA};

use super::*;

fn encode_image(image: impl Into<DynamicImage>, format: ImageFormat) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn import_image(bytes: &[u8], mm_per_pixel: f64) -> Result<Arena> {
    let options = serde_json::from_value(json!({"image": "plan", "mm_per_pixel": mm_per_pixel})).unwrap();
    let mut file = ArenaFile::default();
    read_image(bytes, &options, &mut file)?;
    file.try_into()
}

/// The pixels from the top row down, as `#` for solid and `.` for floor.
fn render_pixels(arena: &Arena, pixel_size: f64) -> Vec<String> {
    let grid = Grid::covering(arena.get_size(), pixel_size);
    let render_row = |row| {
        let render = |column| if arena.is_solid_at(grid.get_cell_centre(column, row)) { '#' } else { '.' };
        (0..grid.columns).map(render).collect()
    };
    (0..grid.rows).rev().map(render_row).collect()
}

#[test]
fn dark_pixels_are_solid_in_every_format() {
    let grey = GrayImage::from_raw(3, 2, vec![0, 127, 128, 255, 255, 0]).unwrap();
    let files = [
        encode_image(grey.clone(), ImageFormat::Png),
        encode_image(DynamicImage::from(grey).into_rgb16(), ImageFormat::Png),
        b"P1\n# comment\n3 2\n1 1 0\n0 0 1\n".to_vec(),
        b"P4\n3 2\n\xc0\x20".to_vec(),
        b"P2\n3 2\n15\n0 7 8\n15 15 0\n".to_vec(),
        b"P5\n3 2\n255\n\x00\x7f\x80\xff\xff\x00".to_vec(),
    ];
    for (index, bytes) in files.iter().enumerate() {
        assert_eq!(
            render_pixels(&import_image(bytes, 100.0).unwrap(), 100.0),
            ["##.", "..#"],
            "file {index}"
        );
    }
}

#[test]
fn a_diagonal_line_of_single_pixels_stays_a_barrier() {
    for (mm_per_pixel, slope) in [(5.0, 1.0), (5.0, 0.37), (20.0, 0.6)] {
        let get_row = |column: u32| 40 + (f64::from(column) * slope) as u32;
        let image =
            GrayImage::from_fn(100, 200, |column, row| Luma([if row == get_row(column) { 0 } else { 255 }]));
        let arena = import_image(&encode_image(image, ImageFormat::Png), mm_per_pixel).unwrap();
        let [above, below] = [190.0, 10.0].map(|y| Point::new(50.0, y) * mm_per_pixel);
        let arena = arena.with_edit(|file| file.starts.push(Start { at: above, heading: None })).unwrap();
        let world = build_world(&arena, &create_robot(json!({"diameter": 20})), Target::None).unwrap();
        assert!(world.is_reachable(above) && !world.is_reachable(below), "slope {slope}");
    }
}

#[test]
fn a_disc_of_pixels_keeps_its_outline_within_a_pixel() {
    let get_radius = |x: f64, y: f64| (x - 100.0).hypot(y - 100.0);
    let is_dark = |column: u32, row: u32| get_radius(f64::from(column) + 0.5, f64::from(row) + 0.5) < 60.0;
    let image =
        GrayImage::from_fn(200, 200, |column, row| Luma([if is_dark(column, row) { 0 } else { 255 }]));
    let arena = import_image(&encode_image(image, ImageFormat::Png), 5.0).unwrap();
    assert!((8..100).contains(&arena.count_walls()), "{} walls", arena.count_walls());
    for point in arena.list_segments().flat_map(|wall| [wall.from, wall.interpolate(0.5)]) {
        assert!((get_radius(point.x / 5.0, point.y / 5.0) - 60.0).abs() < 1.5, "{point}");
    }
}

#[test]
fn an_invalid_or_oversized_image_is_refused() {
    assert_error_contains(import_image(b"GIF89a", 5.0), "not a readable PNG, PGM or PBM image");
    assert_error_contains(import_image(b"P5\n10 10\n255\n\x00", 5.0), "not a readable PNG, PGM or PBM image");
    assert_error_contains(import_image(b"P5\n5000 5000\n255\n", 5.0), "5000 x 5000 pixels");
    assert_error_contains(import_image(b"P1\n2 2\n0 0 0 0", 5.0), "the arena's size");
    let dithered = GrayImage::from_fn(600, 600, |column, row| Luma([255 * ((column + row) % 2) as u8]));
    assert_error_contains(import_image(&encode_image(dithered, ImageFormat::Png), 5.0), "dithering");
}

#[test]
fn a_ros_map_is_free_only_below_its_threshold() {
    // The last pixel is translucent. Grey 205 is the unknown space of `map_saver`: 1 - 205/255 is just above 0.196.
    let greys = [0, 19, 20, 49, 50, 205, 206, 254, 254];
    let image =
        GrayAlphaImage::from_fn(9, 1, |column, _| LumaA([greys[column as usize], 255 - (column / 8) as u8]));
    let bytes = encode_image(image, ImageFormat::Png);
    for (keys, expected) in [
        (json!({"negate": 0}), "######..#"),
        (json!({"negate": false, "mode": "scale"}), "######..#"),
        (json!({"negate": "0"}), "######..#"),
        (json!({"negate": 1}), "....#####"),
        (json!({"negate": true, "mode": "trinary"}), "....#####"),
        (json!({"negate": 1, "mode": "raw"}), "..#######"),
    ] {
        let keys = merge_keys(json!({"image": "map.png", "resolution": 0.05, "free_thresh": 0.196}), keys);
        let mut file = ArenaFile::default();
        serde_json::from_value::<RosMap>(keys.clone()).unwrap().read_image(&bytes, &mut file).unwrap();
        assert_eq!(render_pixels(&file.try_into().unwrap(), 50.0), [expected], "{keys}");
    }
}
