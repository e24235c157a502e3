// Operands of Go's kinds, for expressions. It stops in `inspect`.
package main

import (
	"encoding/base64"
	"fmt"
	"runtime"
)

type Point struct{ X, Y int }

type Named struct {
	Point
	Name string
}

type Celsius float64

var total = 12
var origin = Point{1, 2}

func inspect(named *Named, small uint8) {
	i8, i32, u64, f64 := int8(-100), int32(-70000), uint64(1<<63+5), 2.5
	text, raw := "héllo", []byte("abc")
	list := append(make([]int, 0, 8), 10, 20, 30, 40)
	array := [3]int16{1, 2, 3}
	ages := map[string]int{"ann": 31, "bob": 42}
	squares := map[int]Point{2: {2, 4}}
	queue := make(chan int, 4)
	queue <- 1
	var boxed, number, vacant interface{} = named, 7, nil
	var none []int
	var nowhere *Point
	wave, same, warm := complex(1, -2), Point{1, 2}, Celsius(21)
	runtime.Breakpoint()
	fmt.Println(i8, i32, u64, f64, text, raw, list, array, ages, squares, queue, boxed, number)
	fmt.Println(vacant, none, nowhere, wave, same, warm, total, origin, base64.StdEncoding)
}

func main() {
	inspect(&Named{Point{3, 4}, "unit"}, 200)
}
