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

var total int
var how = os.Getenv("HOW")

//export go_outer
func go_outer() {
	if how != "stepped" {
		grow()
	}
	C.c_inner()
}

//export go_inner
func go_inner() {
	switch how {
	case "parked":
		go announce()
		time.Sleep(time.Hour)
	case "stepped":
	case "fault":
		C.c_fault()
	default:
		C.c_wait()
	}
}

// The stack moves while C's frames are under way.
//
//go:noinline
func grow() {
	var room [1200]int
	room[len(how)] = 1
	total += room[total]
}

func announce() {
	buffer := make([]byte, 1<<16)
	for !strings.Contains(string(buffer[:runtime.Stack(buffer, true)]), "[sleep") {
		runtime.Gosched()
	}
	fmt.Println("ready")
}

func init() { runtime.LockOSThread() }

// A tracer steps the main thread from one breakpoint to the other.
//
//go:noinline
func stepped() {
	runtime.Breakpoint()
	runtime.UnlockOSThread()
	go time.Now()
	time.Since(time.Now())
	grow()
	C.c_outer()
	runtime.Gosched()
	runtime.Breakpoint()
}

func main() {
	switch how {
	case "thread":
		C.c_start_thread()
	case "stepped":
		stepped()
	}
	C.c_outer()
}
