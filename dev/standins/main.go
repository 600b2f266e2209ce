// Command standins plays the ERP and the SMS provider that examples/field-service calls, and prints each text.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"time"

	"github.com/baton/baton/tools/demo"
)

func main() {
	standIns := &demo.StandIns{ERPKey: os.Getenv("CALL_ERP_KEY"), SMSToken: os.Getenv("CALL_SMS_TOKEN"), Texted: func(to, body string) { fmt.Printf("to %s: %s\n", to, body) }}
	if standIns.ERPKey == "" || standIns.SMSToken == "" {
		log.Fatal("set CALL_ERP_KEY and CALL_SMS_TOKEN, as for baton up")
	}
	server := &http.Server{Addr: "127.0.0.1:8090", Handler: standIns.Handler(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
