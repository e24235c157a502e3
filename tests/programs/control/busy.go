// Goroutines that are preempted all the time, and whose stacks grow.
package main

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
)

var total int64

//go:noinline
func hit(value int64) {
	atomic.AddInt64(&total, value)
}

//go:noinline
func grow(depth int) int {
	var room [100]int
	if depth > 0 {
		room[depth%100] = grow(depth - 1)
	}
	return room[depth%100] + 1
}

func work(id int, group *sync.WaitGroup) {
	for i := 0; i < 20; i++ {
		runtime.Gosched()      // work 1
		depth := grow(50 * i)  // work 2
		hit(int64(depth + id)) // work 3
	}
	group.Done()
}

func tally() int {
	sum := 1
	sum += grow(0) // tallies
	sum += grow(5000)
	return sum
}

func fall() {
	var nothing *int
	*nothing = 1
}

func survive() {
	defer func() { recover() }()
	fall() // falls
}

func main() {
	for i := 0; i < 2; i++ {
		go func() {
			for {
			}
		}()
	}
	go func() {
		for {
			runtime.GC()
		}
	}()
	tally()
	var group sync.WaitGroup
	for id := 0; id < 4; id++ {
		group.Add(1)
		go work(id, &group)
	}
	group.Wait()
	survive() // survives
	if len(os.Args) > 1 {
		fall()
	}
}
