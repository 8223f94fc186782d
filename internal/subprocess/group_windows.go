package subprocess

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Group is a job object. Windows ends its processes when the handle closes,
// which it also does when routerctl is killed.
type Group struct {
	job windows.Handle
}

// Start starts a command in a group of its own.
func Start(command *exec.Cmd) (*Group, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	g := &Group{job}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err == nil {
		err = command.Start()
	}
	if err == nil {
		if err = g.adopt(command.Process.Pid); err != nil {
			_ = command.Process.Kill()
			_ = command.Wait()
		}
	}
	if err != nil {
		g.Kill()
		return nil, err
	}
	return g, nil
}

func (g *Group) adopt(pid int) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle)
	return windows.AssignProcessToJobObject(g.job, handle)
}

// Kill ends the command and all that it started.
func (g *Group) Kill() { _ = windows.CloseHandle(g.job) }
