package harness

import "fmt"

// Wait waits for a process to end by itself, and reports whether it succeeded.
func (p *Process) Wait() bool {
	p.t.Helper()
	Eventually(p.t, func() error {
		if p.Running() {
			return fmt.Errorf("%s has not ended", p.name)
		}
		return nil
	})
	return p.cmd.ProcessState.Success()
}
