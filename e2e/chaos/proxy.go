package chaos

import (
	"context"
	"net"
	"sync"
	"testing"
)

// condition is what a link does to the connections through it.
type condition int

const (
	sound condition = iota
	// cut closes them, and any new ones.
	cut
	// stalled holds back what either end sends, and delivers it late: a write can land after its sender has lost its place.
	stalled
	// deaf holds back only what the server sends, so writes land and go unanswered.
	deaf
)

// link is one process's network: a TCP proxy to each NATS server.
type link struct {
	addresses []string

	mu        sync.Mutex
	condition condition
	// changed is done when the condition next changes.
	changed context.Context
	change  context.CancelFunc
	open    map[net.Conn]bool
}

func newLink(t testing.TB, servers []string) *link {
	l := &link{open: map[net.Conn]bool{}}
	l.changed, l.change = context.WithCancel(context.Background())
	t.Cleanup(func() { l.set(cut) })
	for _, server := range servers {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		l.addresses = append(l.addresses, listener.Addr().String())
		go func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				go l.carry(client, server)
			}
		}()
	}
	return l
}

func (l *link) set(c condition) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.condition = c
	l.change()
	l.changed, l.change = context.WithCancel(context.Background())
	if c == cut {
		for conn := range l.open {
			conn.Close()
		}
	}
}

func (l *link) carry(client net.Conn, address string) {
	defer client.Close()
	l.mu.Lock()
	refused := l.condition == cut
	l.open[client] = true
	l.mu.Unlock()
	defer func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, client)
	}()
	if refused {
		return
	}
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go l.pump(client, server, true)
	l.pump(server, client, false)
}

func (l *link) pump(to, from net.Conn, answers bool) {
	defer to.Close()
	for buffer := make([]byte, 32<<10); ; {
		n, err := from.Read(buffer)
		if !l.passes(answers) {
			return
		}
		if _, failed := to.Write(buffer[:n]); failed != nil || err != nil {
			return
		}
	}
}

// passes waits while the link holds this direction back.
func (l *link) passes(answers bool) bool {
	for {
		l.mu.Lock()
		now, changed := l.condition, l.changed
		l.mu.Unlock()
		if now != stalled && (now != deaf || !answers) {
			return now != cut
		}
		<-changed.Done()
	}
}
