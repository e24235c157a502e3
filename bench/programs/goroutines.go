// Starts so many goroutines, which wait at a few depths, then prints a line and waits itself.
package main

import (
	"fmt"
	"os"
	"strconv"
	"sync"
)

var never = make(chan int)

//go:noinline
func descend(depth int, started *sync.WaitGroup) int {
	if depth > 0 {
		return descend(depth-1, started) + 1
	}
	started.Done()
	return <-never
}

func main() {
	count, _ := strconv.Atoi(os.Args[1])
	var started sync.WaitGroup
	started.Add(count)
	for i := 0; i < count; i++ {
		go descend(i%8, &started)
	}
	started.Wait()
	fmt.Println("ready")
	os.Stdin.Read(make([]byte, 1))
}
