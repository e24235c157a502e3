// Enums, traits, closures and iterators, for random walks.

// Debian 12's Rust has no std::hint::black_box.
#[inline(always)]
fn black_box<T: Copy>(value: T) -> T {
    unsafe { std::ptr::read_volatile(&value) }
}

#[derive(Clone, Copy)]
enum Shape {
    Dot,
    Line(i32),
    Square { side: i32 },
}

trait Area {
    fn area(&self) -> i32;
}

impl Area for Shape {
    #[inline(never)]
    fn area(&self) -> i32 {
        match *self {
            Shape::Dot => 0,
            Shape::Line(length) => length,
            Shape::Square { side } => side * side,
        }
    }
}

struct Tally {
    sum: i32,
}

impl Tally {
    #[inline(never)]
    fn add(&mut self, amount: i32) -> i32 {
        self.sum += amount; // add
        self.sum
    }
}

#[inline(never)]
fn round_of(seed: i32) -> i32 {
    let shapes = [Shape::Dot, Shape::Line(seed), Shape::Square { side: 3 }];
    let mut tally = Tally { sum: 0 };
    let doubled = |value: i32| black_box(value) * 2;
    for shape in &shapes {
        let area = black_box(shape).area();
        if area > 2 {
            tally.add(doubled(area));
        }
    }
    tally.add(1)
}

fn main() {
    let mut seed = 0;
    while seed < 1000 {
        black_box(round_of(seed));
        seed += 1;
    }
}
