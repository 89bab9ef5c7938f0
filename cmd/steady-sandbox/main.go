// Command steady-sandbox is the check and run of steady, under the name that scripts may know. See docs/sandbox.md.
package main

import "github.com/steady/steady/internal/cli"

func main() { cli.Sandbox.Main() }
