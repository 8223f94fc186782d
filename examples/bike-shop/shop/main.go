// Command shop is the invented world of the bike shop example: its customers and its models.
//
//	shop traffic WEEK   prints the log of week 1 or 2
//	shop serve          serves the models on a free loopback port, and prints their address
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"
)

func main() {
	if err := run(strings.Join(os.Args[1:], " ")); err != nil {
		fmt.Fprintln(os.Stderr, "shop:", err)
		os.Exit(1)
	}
}

func run(command string) error {
	switch command {
	case "traffic 1":
		return writeTraffic(os.Stdout, 1)
	case "traffic 2":
		return writeTraffic(os.Stdout, 2)
	case "serve":
		return serve()
	}
	return errors.New("usage: shop traffic 1 | shop traffic 2 | shop serve")
}
