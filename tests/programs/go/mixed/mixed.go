// Go and C that call each other, as a program or as a shared library. The C is in mixed.c.
package main

// #cgo CFLAGS: -g -O0
// void c_outer(void), c_inner(void), c_wait(void), c_fault(void), c_start_thread(void);
import "C"

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

var how string

//export go_outer
func go_outer() {
	grow(50)
	C.c_inner()
}

//export go_inner
func go_inner() {
	switch how {
	case "parked":
		go announce()
		time.Sleep(time.Hour)
	case "fault":
		C.c_fault()
	default:
		C.c_wait()
	}
}

// The stack moves while C's frames are under way.
//
//go:noinline
func grow(depth int) int {
	var room [500]int
	if depth > 0 {
		room[depth] = grow(depth - 1)
	}
	return room[depth/2]
}

func announce() {
	buffer := make([]byte, 1<<16)
	for !strings.Contains(string(buffer[:runtime.Stack(buffer, true)]), "[sleep") {
		runtime.Gosched()
	}
	fmt.Println("ready")
}

func main() {
	how = os.Args[1]
	if how == "thread" {
		C.c_start_thread()
	}
	C.c_outer()
}
