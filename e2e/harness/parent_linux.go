package harness

import (
	"os/exec"
	"syscall"
)

// endWithParent leaves no process behind when the tests time out, in which case no cleanup runs.
func endWithParent(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
