// Goroutines in every state. Once all are in place it writes the runtime's own dump of them to the
// file that its first argument names, prints a line and waits. A second argument is for `vary`.
package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

var (
	never    = make(chan int)
	mutex    sync.Mutex
	spinning int32
)

func receiver() { <-never }

//go:noinline
func sender(full chan int) { full <- 1 }

//go:noinline
func chooser(other chan int) {
	select {
	case <-never:
	case <-other:
	}
}

//go:noinline
func sleeper() { time.Sleep(time.Hour) }

//go:noinline
func locker() { mutex.Lock() }

//go:noinline
func reader() {
	var ends [2]int
	syscall.Pipe(ends[:])
	syscall.Read(ends[0], make([]byte, 1))
}

// Its stack has grown, and so has moved.
//
//go:noinline
func deep(depth int) int {
	var room [200]int
	if depth == 0 {
		receiver()
	}
	room[depth] = deep(depth - 1)
	return room[depth/2]
}

//go:noinline
func faulter(pointer *int) int {
	defer receiver()
	sum := len(os.Args)
	return sum + *pointer // faults
}

//go:noinline
func parent() {
	go sleeper()
	receiver()
}

// It makes no calls, so only a signal can take the CPU from it.
//
//go:noinline
func spinner(count int) {
	atomic.AddInt32(&spinning, 1)
	for ; atomic.LoadInt32(&spinning) != 0; count++ { // spins
	}
}

func dump() []byte {
	buffer := make([]byte, 1<<20)
	return buffer[:runtime.Stack(buffer, true)]
}

func main() {
	mutex.Lock()
	go receiver()
	go sender(make(chan int))
	go chooser(make(chan int))
	go locker()
	go reader()
	go deep(20)
	go faulter(nil)
	go parent()
	go func() {}()
	for text := dump(); bytes.Contains(text, []byte("[runnable")) ||
		!bytes.Contains(text, []byte("[syscall")); text = dump() {
		time.Sleep(time.Millisecond)
	}
	os.WriteFile(os.Args[1], dump(), 0o600)
	if len(os.Args) > 2 {
		vary(os.Args[2])
	}
	fmt.Println("ready")
	os.Stdin.Read(make([]byte, 1))
}

func vary(how string) {
	switch how {
	case "preempted":
		// With one CPU, main runs on only when the spinner has been preempted.
		runtime.GOMAXPROCS(1)
		go spinner(0)
		for atomic.LoadInt32(&spinning) == 0 {
			runtime.Gosched()
		}
		go sleeper() // never starts
		stop()
	case "crash":
		var pointer *int
		*pointer = 1 // crashes
	case "fatal":
		new(sync.RWMutex).Unlock()
	case "overflow":
		debug.SetMaxStack(64 << 10)
		deep(-1)
	default:
		count, _ := strconv.Atoi(how)
		var started sync.WaitGroup
		started.Add(count)
		for i := 0; i < count; i++ {
			go func() {
				started.Done()
				receiver()
			}()
		}
		started.Wait()
	}
}

// It blocks without telling the scheduler, which therefore runs nothing else.
func stop() {
	line := []byte("ready\n")
	all := ^uint64(0)
	syscall.RawSyscall6(syscall.SYS_RT_SIGPROCMASK, 0, uintptr(unsafe.Pointer(&all)), 0, 8, 0, 0)
	syscall.RawSyscall(syscall.SYS_WRITE, 1, uintptr(unsafe.Pointer(&line[0])), uintptr(len(line)))
	syscall.RawSyscall(syscall.SYS_READ, 0, uintptr(unsafe.Pointer(&line[0])), 1)
}
