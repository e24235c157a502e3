package main

import (
	"fmt"
	"os"
	"sort"
	"strconv"
)

//go:noinline
func tally(count int, done chan int) {
	words := make([]string, count)
	for i := range words {
		words[i] = fmt.Sprintf("%x", i*7919%5003)
	}
	sort.Strings(words)
	done <- len(words)
}

func main() {
	count, _ := strconv.Atoi(os.Args[1])
	done := make(chan int)
	go tally(count, done)
	go tally(count, done)
	os.Exit(<-done - <-done)
}
