module github.com/baton/baton

go 1.26.0

require (
	github.com/alecthomas/kong v1.17.0
	google.golang.org/protobuf v1.36.12
)

require (
	github.com/agnivade/levenshtein v1.2.2 // indirect
	go.yaml.in/yaml/v3 v3.0.6 // indirect
)
