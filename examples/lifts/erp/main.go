// Command erp plays the lift company's ERP, which knows nothing of Baton.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

func main() {
	key := os.Getenv("CALL_ERP_KEY")
	if key == "" {
		log.Fatal("set CALL_ERP_KEY, as for baton up")
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /lifts/{lift}/contract", func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Header.Get("Authorization") != "Bearer "+key:
			http.Error(w, "wrong key", http.StatusUnauthorized)
		case strings.HasPrefix(r.PathValue("lift"), "X"): // Another company looks after these.
			http.NotFound(w, r)
		default:
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprintln(w, `{"responseHours": 8}`)
		}
	})
	server := &http.Server{Addr: "127.0.0.1:8091", Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
