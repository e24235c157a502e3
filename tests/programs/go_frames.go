// Prints what Go's own runtime knows: a stack with inlined calls in it, and then the innermost frame
// at a sample of the program's addresses. It imports nothing else, so that it builds quickly.
package main

import "runtime"

type counter struct{ total int }

//go:noinline
func capture() []uintptr {
	pcs := make([]uintptr, 32)
	return pcs[:runtime.Callers(1, pcs)]
}

func inner() []uintptr {
	return capture()
}

func (c *counter) middle() []uintptr {
	c.total++
	return inner()
}

//go:noinline
func outer(c *counter) []uintptr {
	pcs := c.middle()
	c.total += len(pcs)
	return pcs
}

func main() {
	pcs := outer(&counter{})
	frames := runtime.CallersFrames(pcs)
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		println("stack", frame.PC, frame.File, frame.Line, frame.Function)
	}
	for pc := pcs[0]; runtime.FuncForPC(pc) != nil; pc -= 101 {
		function := runtime.FuncForPC(pc)
		if file, line := function.FileLine(pc); line > 0 {
			println("sample", pc, file, line, function.Name())
		}
	}
}
