// Methods, closures, defers and goroutines. A comment at a line's end names it for the tests.
package main

import "os"

type tally struct {
	name string
	sum  int
}

var sink int

//go:noinline
func (t *tally) add(amount int) int {
	t.sum += amount // add
	return t.sum
}

//go:noinline
func divide(left, right int) (int, int) {
	sink = left // divide
	return left / right, left % right
}

//go:noinline
func descend(depth int) int {
	if depth == 0 {
		return 1
	}
	below := descend(depth - 1)
	return below + depth
}

//go:noinline
func roundOf(seed int) int {
	t := tally{name: "round"}
	double := func(value int) int {
		sink = value
		return value * 2
	}
	for i := 0; i < 3; i++ {
		if (seed+i)%2 == 0 {
			t.add(double(i))
		} else {
			t.add(descend(2))
		}
	}
	quotient, rest := divide(t.sum+16, 5)
	return quotient + rest
}

//go:noinline
func wait(number int, ready chan int, never chan int) {
	ready <- number
	<-never // waiting
}

func main() {
	ready, never := make(chan int), make(chan int)
	for i := 0; i < 2; i++ {
		go wait(i+10, ready, never)
		<-ready
	}
	for seed := 0; seed < 1000; seed++ { // rounds
		sink = roundOf(seed)
	}
	if len(os.Args) > 1 {
		panic("asked to")
	}
}
