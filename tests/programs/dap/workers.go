package main

import "fmt"

type Job struct {
	Name  string
	Sizes []int
}

func work(job *Job, done chan int) {
	total := len(job.Sizes) // work
	done <- total           // send
}

func main() {
	done := make(chan int)
	go work(&Job{"weigh", []int{4, 5, 6}}, done)
	fmt.Println(<-done)
	panic("at last")
}
