package demo

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	batonv1 "github.com/baton/baton/proto/baton/v1"
)

// exampleOrigin is where the example's baton.yaml expects the stand-ins.
const exampleOrigin = "http://127.0.0.1:8090"

// systems are the stand-ins, running on a free port.
type systems struct {
	origin string
	// dir has their secrets, in files named like the example's variables.
	dir string

	mu    sync.Mutex
	texts []string
}

// StartSystems runs the ERP and the SMS provider on loopback, and keeps their secrets in dir. It is for a Baton on
// this machine. Without it the story ends with the order, and makes no call.
func (c *Cast) StartSystems(dir string) (stop func() error, err error) {
	s := &systems{dir: dir}
	standIns := &StandIns{ERPKey: rand.Text(), SMSToken: rand.Text(), Texted: func(to, _ string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.texts = append(s.texts, to)
	}}
	if err := errors.Join(
		os.WriteFile(filepath.Join(dir, "CALL_ERP_KEY"), []byte(standIns.ERPKey), 0o600),
		os.WriteFile(filepath.Join(dir, "CALL_SMS_TOKEN"), []byte(standIns.SMSToken), 0o600),
	); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: standIns.Handler(), ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = server.Serve(listener) }() // It ends with stop.
	s.origin, c.systems = "http://"+listener.Addr().String(), s
	return server.Close, nil
}

// connect points the example's calls at the stand-ins.
func (s *systems) connect(service *batonv1.ServiceInstance) {
	for _, call := range service.GetCalls() {
		call.Url = strings.Replace(call.GetUrl(), exampleOrigin, s.origin, 1)
		for _, secret := range []*batonv1.Call_Value{call.GetAuth().GetBearer(), call.GetAuth().GetBasic().GetPassword()} {
			if secret != nil {
				secret.SecretEnv, secret.SecretFile = "", filepath.Join(s.dir, secret.GetSecretEnv())
			}
		}
	}
}

func (s *systems) checkTexted() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !slices.Contains(s.texts, customerPhone) {
		return fmt.Errorf("the customer was not texted; texts went to %v", s.texts)
	}
	return nil
}
