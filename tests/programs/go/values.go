// Values of every kind, held while the program waits. It prints a line once they are in place.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"time"
	"unsafe"
)

type point struct{ X, Y int }

type node struct {
	name string
	next *node
}

// No variable has this type, so older linkers do not describe it.
type remark string

type colour int

const (
	red colour = iota
	green
)

type access uint8

const (
	readable access = 1 << iota
	writable
	executable
)

type shape interface{ area() int }

func (p point) area() int { return p.X * p.Y }

type single struct{ only *int }

type large struct{ words [20]int }

type names []string

type ages map[string]int

type embedding struct {
	point
	*node
	tags []string
}

var (
	greeting = "hello"
	squares  = map[int]int{}
	growing  = map[int]int{}
	texts    = map[string]point{}
	larges   = map[large]large{}
	floats   = map[float64]string{1.5: "half"}
	mixed    = map[interface{}]int{"one": 1, 2: 2, point{3, 3}: 3}
	kept     interface{}
)

func main() {
	for i := 0; i < 3000; i++ {
		squares[i] = i * i
		texts[fmt.Sprint("key", i)] = point{i, -i}
	}
	for i := 0; i < 3000; i += 3 {
		delete(squares, i)
	}
	// A bucket map of this size has begun to grow, and most entries are still in the old buckets.
	for i := 0; i < 835; i++ {
		growing[i] = -i
	}
	larges[large{[20]int{1}}] = large{[20]int{2}}
	scalars("text", []int{1, 2, 3}, point{4, 5}, 2.5)
	runtime.KeepAlive([]interface{}{greeting, floats, mixed})
}

//go:noinline
func scalars(text string, numbers []int, corner point, ratio float64) {
	yes := true
	small := int8(-5)
	octet := byte('a')
	letter := 'é'
	huge := ^uint64(0)
	third := float32(1) / 3
	million := 1e21
	tiny := -1.25e-7
	wave := complex(1.5, -2)
	hue := green
	odd := colour(7)
	mode := readable | executable
	empty := ""
	quoted := "tab\t\"é\"\x00\xff\x1b"
	moment := time.Unix(1e9, 0).UTC()
	containers()
	use(text, numbers, corner, ratio, yes, small, octet, letter, huge, third, million, wave, hue, odd,
		tiny, mode, empty, quoted, moment)
}

//go:noinline
func containers() {
	var noSlice []int
	var noMap map[string]int
	var noChannel chan int
	var noPointer *point
	var noFunction func()
	roomy := make([]int16, 2, 10)
	none := []string{}
	octets := []byte("ab")
	array := [3]string{"a", "b", "c"}
	grid := [][]int{{1}, {2, 3}}
	points := []point{{1, 2}, {3, 4}}
	pointers := []*point{{5, 6}, nil}
	named := names{"x"}
	age := ages{"ann": 30}
	hollow := map[int]bool{}
	set := map[point]struct{}{{1, 2}: {}}
	nested := map[string][]int{"k": {7}}
	list := &node{"first", &node{"second", nil}}
	outer := embedding{point{1, 2}, nil, []string{"t"}}
	queue := make(chan string, 3)
	for _, word := range []string{"gone", "b", "c", "d"} {
		if queue <- word; word == "gone" {
			<-queue
		}
	}
	interfaces()
	use(noSlice, noMap, noChannel, noPointer, noFunction, roomy, none, octets, array, grid, points,
		pointers, named, age, hollow, set, nested, list, outer, queue)
}

//go:noinline
func interfaces() {
	number := 9
	var nothing interface{}
	var noError error
	var boxed interface{} = 42
	var word interface{} = "word"
	var lonely interface{} = remark("alone")
	var figure shape = point{2, 3}
	var indirect shape = &point{4, 5}
	var typedNil shape = (*point)(nil)
	var direct interface{} = single{&number}
	var table interface{} = map[string]int{"a": 1}
	failure := errors.New("broken")
	several := []interface{}{1, "two", nil, point{3, 4}}
	raw := unsafe.Pointer(nil)
	plain := use
	label := "captured"
	closure := func() { number++; use(label) }
	kept = closure
	generic(point{7, 8}, []string{"g"})
	use(nothing, noError, boxed, word, figure, indirect, typedNil, direct, table, failure, several, raw,
		plain, closure, lonely)
}

//go:noinline
func generic[T any, S any](item T, items []S) {
	scopes(1)
	use(item, items)
}

//go:noinline
func scopes(depth int) {
	escaped := point{10, 20}
	kept = &escaped
	shadowed := "outer"
	if depth > 0 {
		shadowed := "inner"
		wait()
		use(shadowed)
	}
	later := depth + 1
	use(shadowed, later)
}

//go:noinline
func wait() {
	os.Stdout.WriteString("ready\n")
	os.Stdin.Read(make([]byte, 1))
	use(results(3))
	use(spilled([3]int8{1, 2, 3}))
}

//go:noinline
func results(count int) (int, string, float64, point, error) {
	return count, "three", 0.5, point{1, 2}, nil
}

//go:noinline
func spilled(before [3]int8) (first int8, array [2]int, last bool) {
	return -1, [2]int{8, 9}, true
}

var used int

//go:noinline
func use(values ...interface{}) { used += len(values) }
