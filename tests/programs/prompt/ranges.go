// Loops over functions, whose bodies the compiler makes functions of.
package main

var total int

func upTo(count int) func(func(int) bool) {
	return func(yield func(int) bool) {
		for i := 0; i < count; i++ {
			if !yield(i) {
				return
			}
		}
	}
}

func loops(depth int) {
	for i := range upTo(2) {
		total += i
		if depth > 0 {
			loops(depth - 1)
		}
	}
	total++
	for i := range upTo(2) {
		total += i
		for j := range upTo(3) {
			if j == 1 {
				break
			}
			total += j
		}
		total++
	}
	total++
}

func main() {
	loops(1)
	total++
	total++
}
