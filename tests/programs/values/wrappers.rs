// The structs of Rust's library that wrap one value. It dies in `main`.
#![allow(unused_variables)]
use std::cell::{Cell, Ref, RefCell};
use std::ffi::CString;
use std::num::NonZeroU32;
use std::ptr::NonNull;
use std::rc::Rc;

fn main() {
    let no = Cell::new(false);
    let shared = Rc::new(RefCell::new(vec![1, 2]));
    let reader = shared.borrow();
    let tail = Ref::map(shared.borrow(), |all| &all[1..]);
    let written = RefCell::new((3, 4));
    let writer = written.borrow_mut();
    let positive = NonZeroU32::new(5).unwrap();
    let owned = CString::new("text").unwrap();
    let borrowed = owned.as_c_str();
    let pinned = Box::pin(6);
    let pointer = NonNull::from(&*pinned);
    unsafe { std::ptr::write_volatile(8 as *mut u8, 0) };
}
