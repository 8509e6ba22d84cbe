//! Text maps, Michel's worlds and generators.

use super::ray_caster::RayCaster;
use super::*;

fn try_parse_arena(file: Value) -> serde_json::Result<Arena> {
    serde_json::from_value(file)
}

#[test]
fn a_map_puts_each_symbol_at_the_centre_of_its_square() {
    let arena = parse_arena(json!({"cell": 100, "map": "#######\n#G # *#\n#Z o S#\n#######\n"}));
    assert_eq!(arena.get_size(), Point::new(700.0, 400.0));
    let positions = [
        arena.goal.map(|goal| goal.at),
        arena.lights[0].at,
        arena.zone.unwrap().at,
        arena.cylinders[0].at,
        Some(arena.starts[0].at),
    ];
    assert_eq!(
        json!(positions),
        json!([[150.0, 250.0], [550.0, 250.0], [150.0, 150.0], [350.0, 150.0], [550.0, 150.0]])
    );
    let caster = RayCaster::new(&arena, &create_trial_at(0.0, 0.0, 0.0));
    assert_eq!(
        [[280.0, 250.0], [200.0, 200.0]].map(|at| caster.measure_obstacle_distance(at)),
        [20.0, 100.0]
    );
}

#[test]
fn exactly_the_hash_squares_of_a_random_map_are_solid() {
    for seed in 0..50 {
        let mut rng = create_rng(seed);
        let mut draw_row = |_| (0..9).map(|_| if rng.random_bool(0.5) { '#' } else { '.' }).collect();
        let rows: Vec<String> = (0..7).map(&mut draw_row).collect();
        let arena = parse_arena(json!({"cell": 80, "map": rows.join("\n")}));
        for (row, line) in rows.iter().enumerate() {
            for (column, symbol) in line.chars().enumerate() {
                let centre = Point::new(column as f64 + 0.5, 6.5 - row as f64) * 80.0;
                assert_eq!(arena.is_solid_at(centre), symbol == '#', "{centre} in {rows:#?}");
            }
        }
    }
}

#[test]
fn a_block_of_goal_squares_is_one_goal() {
    let goal = parse_arena(json!({"cell": 150, "map": "....\n.GG.\n.GG."})).goal.unwrap();
    assert_eq!(goal.to_disc(), Disc { at: Point::new(300.0, 150.0), radius: 150.0 });
}

#[test]
fn an_invalid_arena_is_refused_with_its_key() {
    for (file, expected) in [
        (json!({"map": "G..\n..G"}), "map: G: its 2 squares do not form one rectangle"),
        (json!({"map": "###\n#x#"}), "map: row 2, column 2: unknown symbol `x`"),
        (json!({"map": "..\n..", "size": [200, 200]}), "give either `size` or `map`"),
        (
            json!({"size": [200, 200], "lights": [{"at": [201, 0]}]}),
            "lights[0]: [201, 0] is outside the arena",
        ),
        (
            json!({"size": [200, 200], "walls": [[[0, 0], [9, 9]]], "solid_outlines": [0]}),
            "solid_outlines: walls[0]",
        ),
        (json!({"generator": {"kind": "maze", "size": [300, 300]}}), "too small for corridor_width 200"),
        (json!({"generator": {"kind": "trap", "size": [1e9, 1e9]}}), "generator: size"),
        (json!({"generator": {"kind": "box"}}), "did you mean `boxes`"),
    ] {
        assert_error_contains(try_parse_arena(file), expected);
    }
}

fn create_world_text(objects: &str) -> String {
    format!("1,0\n{}{}{objects}", "0,0,0,0\n".repeat(6), "0,".repeat(8000))
}

#[test]
fn a_world_merges_its_bricks_and_turns_y_upwards() {
    for separator in ["", "\n", "\r\n"] {
        // Two bricks 1 mm apart, a lamp that is on, a lamp that is off and a cork.
        let objects = "0,100,200,0,1\n0,151,200,0,1\n1,300,100,0,1\n3,400,100,0,1\n2,500,900,0,0\n";
        let arena = read_world(&create_world_text(&format!("{separator}{objects}"))).unwrap();
        assert_eq!((arena.walls.len(), arena.count_walls(), arena.lights.len()), (1, 4, 1));
        for expected in [Point::new(75.0, 790.0), Point::new(176.0, 810.0)] {
            assert!(arena.walls[0].iter().any(|corner| corner.distance(expected) < 0.1), "{:?}", arena.walls);
        }
        assert_eq!(arena.lights[0].at, Some(Point::new(300.0, 900.0)));
        assert_eq!(
            arena.list_fixed_cylinders().next(),
            Some(Disc { at: Point::new(500.0, 100.0), radius: 8.0 })
        );
    }
    // The angle is clockwise on the screen, so the brick's right end goes down.
    let rotated = read_world(&create_world_text("0,500,500,30,0")).unwrap();
    let end = Point::new(500.0, 500.0) + Point::from_degrees(-30.0) * 25.0;
    assert!(rotated.list_segments().any(|wall| wall.distance(end) < 0.1));
}

#[test]
fn a_truncated_or_foreign_world_is_refused() {
    assert_error_contains(read_world(&create_world_text("0,500,500,30,1\n")), "truncated");
    assert_error_contains(read_world("<sdf version='1.6'>"), "Gazebo");
}

fn generate_arena(kind: &str, seed: u64) -> Arena {
    parse_arena(
        json!({"generator": {"kind": kind, "seed": seed, "size": [1200, 900], "corridor_width": 150}}),
    )
}

#[test]
fn a_generated_floor_is_connected_and_depends_only_on_its_seed() {
    // A robot nearly as wide as the corridors reaches every point at which it fits.
    let robot = create_robot(json!({"diameter": 125}));
    for (kind, seed) in
        ["maze", "boxes", "trap"].into_iter().flat_map(|kind| (0..10).map(move |seed| (kind, seed)))
    {
        let arena = generate_arena(kind, seed);
        assert!(arena == generate_arena(kind, seed) && arena.walls != generate_arena(kind, seed + 1).walls);
        let world = build_world(&arena, &robot, Target::Goal).unwrap();
        let caster = RayCaster::new(&arena, &create_trial_at(0.0, 0.0, 0.0));
        for at in (0..48 * 36).map(|index| Point::new(f64::from(index % 48), f64::from(index / 48)) * 25.0) {
            let is_open = caster.measure_obstacle_distance(at.into()) > 70.0 && !arena.is_solid_at(at);
            assert!(!is_open || world.is_reachable(at), "{at} is unreachable in {kind} {seed}");
        }
    }
}

#[test]
fn a_generated_maze_has_no_cycle() {
    // A spanning tree of 8 x 6 cells opens 47 of the 82 inner sides.
    for seed in 0..10 {
        let length: f64 = generate_arena("maze", seed).list_segments().map(|wall| wall.length()).sum();
        assert_eq!(length, 35.0 * 150.0);
    }
}
