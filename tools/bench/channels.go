// Go's side of tools/bench/runtime.py. It prints two times, in nanoseconds.
package main

import (
	"fmt"
	"time"
)

const messages = 200000

func buffered() {
	channel := make(chan int64, 128)
	go func() {
		for i := int64(0); i < messages; i++ {
			channel <- i
		}
	}()
	for i := 0; i < messages; i++ {
		<-channel
	}
}

func pingPong() {
	ping, pong := make(chan int64), make(chan int64)
	go func() {
		for value := range ping {
			pong <- value
		}
	}()
	for i := int64(0); i < messages; i++ {
		ping <- i
		<-pong
	}
	close(ping)
}

func main() {
	const rounds = 5
	for _, work := range []func(){buffered, pingPong} {
		start := time.Now()
		for i := 0; i < rounds; i++ {
			work()
		}
		fmt.Println(time.Since(start).Nanoseconds() / rounds)
	}
}
