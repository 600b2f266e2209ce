module github.com/baton/baton/tools

go 1.26
