// Rust's values. It dies in `stop`.
#![allow(dead_code)]
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

struct Point {
    x: i32,
    y: f64,
}

struct Wrapper(u8, char);
struct Unit;

enum Colour {
    Red,
    Green,
}

enum Shape {
    Dot,
    Circle { radius: f32 },
    Pair(i16, bool),
}

static COUNTER: u32 = 9;

#[inline(never)]
fn keep<T>(value: &T) {
    unsafe { std::ptr::read_volatile(&(value as *const T)) };
}

#[inline(never)]
fn stop(code: usize) -> usize {
    unsafe { std::ptr::write_volatile(8 as *mut usize, code) };
    code
}

#[inline(never)]
fn language(text: &str, number: u64) -> usize {
    let point = Point { x: -1, y: 2.5 };
    let wrapper = Wrapper(7, 'e');
    let tuple = (1u8, "two", ());
    let array = [1i64, 2, 3];
    let zeros = [0u16; 32];
    let colour = Colour::Green;
    let shapes = (Shape::Dot, Shape::Circle { radius: 1.5 }, Shape::Pair(-4, true));
    let some = Some(5i32);
    let niches = (None::<&str>, Some("in"));
    let failed: Result<u8, i128> = Err(-3);
    let unit = Unit;
    let all = (&point, &wrapper, &tuple, &array, &zeros, &colour, &shapes, &some, &niches, &failed);
    keep(&(all, &unit, &COUNTER));
    let result = stop(text.len());
    keep(&(all, text, number));
    result
}

#[inline(never)]
fn library() -> usize {
    let string = String::from("héllo");
    let numbers = vec![10u32, 20, 30];
    let empty: Vec<u8> = Vec::new();
    let strings = vec![String::from("a"), String::from("b")];
    let slice = &numbers[1..];
    let boxed = Box::new(Point { x: 3, y: 0.5 });
    let counted = Rc::new(4i8);
    let shared = Arc::new(String::from("arc"));
    let text: Rc<str> = Rc::from("rc");
    let map: HashMap<&str, i32> = vec![("key", 1)].into_iter().collect();
    let set: HashSet<u16> = (0..40).collect();
    let tree: BTreeMap<u8, u64> = (0..150).map(|n| (n, n as u64 * 2)).collect();
    let sorted: BTreeSet<char> = "ba".chars().collect();
    let mut queue: VecDeque<i32> = (1..4).collect();
    queue.push_front(0);
    let all = (&string, &numbers, &empty, &strings, &slice, &boxed, &counted, &shared, &text);
    keep(&(all, &map, &set, &tree, &sorted, &queue));
    let result = language(&string, 1 << 40);
    keep(&(all, &map, &set, &tree, &sorted, &queue));
    result
}

fn main() {
    std::process::exit(library() as i32);
}
