// Package process runs the servers under measurement, and reads their costs from Linux's /proc.
package process

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

// Process is a running server.
type Process struct {
	cmd   *exec.Cmd
	ended chan struct{}
}

// Start runs a command, with its output added to a log file.
func Start(cmd *exec.Cmd, log string) (*Process, error) {
	output, err := os.OpenFile(log, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	cmd.Stdout, cmd.Stderr = output, output
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Process{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // Servers end by a signal.
		close(p.ended)
	}()
	return p, nil
}

// End sends a signal, and waits for the end.
func (p *Process) End(signal syscall.Signal) {
	_ = p.cmd.Process.Signal(signal) // It may have ended.
	<-p.ended
}

// Stop sends a signal, and waits until the process runs no more. Linux may still be freeing its memory, which takes the
// longer the more it had, and holds no other process up.
func (p *Process) Stop(signal syscall.Signal) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	_ = p.cmd.Process.Signal(signal) // It may have ended.
	for tick := time.Tick(time.Millisecond); err == nil; <-tick {
		var stat procfs.ProcStat
		if stat, err = proc.Stat(); stat.VSize == 0 {
			return
		}
	}
}

// Await polls until the server answers.
func (p *Process) Await(ctx context.Context, probe func() error) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for tick := time.Tick(5 * time.Millisecond); ; {
		err := probe()
		if err == nil {
			return nil
		}
		select {
		case <-tick:
		case <-p.ended:
			return fmt.Errorf("%s ended with %v", p.cmd.Path, p.cmd.ProcessState)
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w", p.cmd.Path, err)
		}
	}
}

// CPU returns the user and system time of the process and its descendants, living or ended.
func (p *Process) CPU() (time.Duration, error) {
	all, err := procfs.AllProcs()
	if err != nil {
		return 0, err
	}
	children, ticks := map[int][]int{}, map[int]int{}
	for _, one := range all {
		if stat, err := one.Stat(); err == nil { // Others' processes come and go.
			children[stat.PPID] = append(children[stat.PPID], stat.PID)
			ticks[stat.PID] = int(stat.UTime+stat.STime) + stat.CUTime + stat.CSTime
		}
	}
	if _, living := ticks[p.cmd.Process.Pid]; !living {
		return 0, fmt.Errorf("%s has ended", p.cmd.Path)
	}
	sum := 0
	for family := []int{p.cmd.Process.Pid}; len(family) > 0; family = family[1:] {
		sum += ticks[family[0]]
		family = append(family, children[family[0]]...)
	}
	return time.Duration(sum) * 10 * time.Millisecond, nil
}

// Resident returns the memory in use now and at its peak, in MiB.
func (p *Process) Resident() (now, peak float64, err error) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0, 0, err
	}
	status, err := proc.NewStatus()
	return float64(status.VmRSS) / (1 << 20), float64(status.VmHWM) / (1 << 20), err
}

// OwnCPU returns the user and system time of this process alone.
func OwnCPU() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // It fails only for another "who".
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// FreePorts returns ports of the loopback address that nothing listens on.
func FreePorts(ctx context.Context, n int) ([]string, error) {
	var ports []string
	for range n {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		ports = append(ports, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
	return ports, nil
}
