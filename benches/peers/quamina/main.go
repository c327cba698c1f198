// Times Quamina for benches/parts/matchers.py. For each folder that is named, it prints the
// nanoseconds a message and the number of matches.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"quamina.net/go/quamina"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func lines(folder, name string) [][]byte {
	return bytes.Split(bytes.TrimSpace(must(os.ReadFile(filepath.Join(folder, name)))), []byte("\n"))
}

func main() {
	for _, folder := range os.Args[1:] {
		matcher := must(quamina.New())
		for number, pattern := range lines(folder, "patterns") {
			must(number, matcher.AddPattern(number, string(pattern)))
		}
		messages := lines(folder, "messages")
		least, matches := time.Hour, 0
		for range 50 {
			pass := time.Now()
			matches = 0
			for _, message := range messages {
				matches += len(must(matcher.MatchesForEvent(message)))
			}
			least = min(least, time.Since(pass))
		}
		fmt.Println(float64(least.Nanoseconds())/float64(len(messages)), matches)
	}
}
