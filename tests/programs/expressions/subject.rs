// Tuples, slices and boxes, for expressions. It stops in `inspect`.
#![allow(dead_code, unused_variables)]

mod limits {
    pub static MOST: u32 = 99;
}

struct Point {
    x: i32,
    y: i32,
}

#[repr(align(64))]
struct Aligned(u8);

trait Thing {}
impl<T> Thing for T {}

fn inspect(point: &Point, bytes: &[u8]) {
    let pair = (7u8, (8i64, 9.5f64));
    let small = 200u8;
    let list = vec![10, 20, 30];
    let name = String::from("clew");
    let word = "thread";
    let boxed = Box::new(Point { x: 5, y: 6 });
    let maybe = Some(3);
    let most = &limits::MOST;
    let shown: &dyn Thing = point;
    let sendable: &(dyn Thing + Send) = &small;
    let owned: Box<dyn Thing> = Box::new(Point { x: 7, y: 8 });
    let counted: std::rc::Rc<dyn Thing> = std::rc::Rc::new(Aligned(9));
    std::process::abort();
}

fn main() {
    inspect(&Point { x: 1, y: -2 }, &[1, 2, 3, 4]);
}
