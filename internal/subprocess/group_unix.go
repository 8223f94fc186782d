//go:build unix

package subprocess

import (
	"os"
	"os/exec"
	"syscall"
)

// Group is a process group. Its leader is a shell that waits for a pipe from
// routerctl to close and then kills the group, so that not even a routerctl
// that is killed outright leaves a process behind.
type Group struct {
	id       int
	leader   *exec.Cmd
	lifeline *os.File
}

// Start starts a command in a group of its own.
func Start(command *exec.Cmd) (*Group, error) {
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer watched.Close()
	g := &Group{leader: exec.Command("/bin/sh", "-c", "read line; kill -s KILL 0"), lifeline: lifeline}
	g.leader.Stdin, g.leader.Env, g.leader.SysProcAttr = watched, []string{}, &syscall.SysProcAttr{Setpgid: true}
	// In an image without a shell, the program leads its own group.
	if g.leader.Start() == nil {
		g.id = g.leader.Process.Pid
	}
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.id}
	if err := command.Start(); err != nil {
		g.Kill()
		return nil, err
	}
	if g.id == 0 {
		g.id = command.Process.Pid
	}
	return g, nil
}

// Kill ends the command and all that it started.
func (g *Group) Kill() {
	if g.id != 0 {
		_ = syscall.Kill(-g.id, syscall.SIGKILL)
	}
	g.lifeline.Close()
	_ = g.leader.Wait()
}
