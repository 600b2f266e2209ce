package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const messy, neat = "package a;\nmessage M{int n;}// é", "package a;\n\nmessage M { int n; } // é\n"

func inFolderWith(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o640); err != nil {
			t.Fatal(err)
		}
	}
}

func expectFmt(t *testing.T, c fmtCommand, input string, wantOK bool, wantOut, wantProblem string) {
	t.Helper()
	var out, problems strings.Builder
	ok := c.run(strings.NewReader(input), &out, &problems)
	if got := problems.String(); ok != wantOK || filepath.ToSlash(out.String()) != wantOut || !strings.Contains(got, wantProblem) || wantProblem == "" && got != "" {
		t.Errorf("%+v: ok is %v, with %q and %q", c, ok, out.String(), got)
	}
}

func expectFiles(t *testing.T, files map[string]string) {
	t.Helper()
	for name, want := range files {
		if got, err := os.ReadFile(name); string(got) != want {
			t.Errorf("%s is %q, %v; want %q", name, got, err, want)
		}
	}
}

func TestFmtTouchesOnlyWhatIsNamed(t *testing.T) {
	inFolderWith(t, map[string]string{"baton.yaml": "", "a.evie": messy, "b.evie": messy, "sub/c.evie": messy, "sub2/d.evie": messy})
	expectFmt(t, fmtCommand{Paths: []string{"./a.evie", "sub/"}}, "", true, "a.evie\nsub/c.evie\n", "")
	expectFiles(t, map[string]string{"a.evie": neat, "b.evie": messy, "sub/c.evie": neat, "sub2/d.evie": messy})
	expectFmt(t, fmtCommand{Paths: []string{"baton.yaml"}}, "", false, "", "no Evie source in baton.yaml")
	expectFmt(t, fmtCommand{Paths: []string{"lost.evie"}}, "", false, "", "no file or folder lost.evie")
}

func TestFmtLeavesAFileWithErrorsAndGoesOn(t *testing.T) {
	const broken = "package a;\nmessage M{int}"
	windows := "\uFEFF" + strings.ReplaceAll(neat, "\n", "\r\n")
	files := map[string]string{"a.evie": broken, "b.evie": messy, "c.evie": windows}
	inFolderWith(t, files)
	expectFmt(t, fmtCommand{Paths: []string{"b.evie", "c.evie"}, Check: true}, "", false, "b.evie\n", "")
	expectFiles(t, files)
	expectFmt(t, fmtCommand{Paths: []string{"."}}, "", false, "b.evie\nc.evie\n", "a.evie:2:14: ")
	expectFiles(t, map[string]string{"a.evie": broken, "b.evie": neat, "c.evie": neat})
}

func TestFmtKeepsLinksAndModes(t *testing.T) {
	inFolderWith(t, map[string]string{"real.txt": messy, "locked.evie": messy})
	if err := os.Symlink("real.txt", "link.evie"); err != nil {
		t.Fatal(err)
	}
	if err := os.Chmod("locked.evie", 0o440); err != nil {
		t.Fatal(err)
	}
	before, _ := os.Stat("real.txt")
	expectFmt(t, fmtCommand{Paths: []string{"."}}, "", false, "link.evie\n", "locked.evie is read-only")
	expectFiles(t, map[string]string{"real.txt": neat, "locked.evie": messy})
	if after, err := os.Stat("real.txt"); err != nil || after.Mode() != before.Mode() {
		t.Errorf("the mode was not kept: %v", err)
	}
}

func TestFmtOfStandardInput(t *testing.T) {
	stdin := []string{"-"}
	expectFmt(t, fmtCommand{Paths: stdin}, messy, true, neat, "")
	expectFmt(t, fmtCommand{Paths: stdin}, "package a; message {", false, "", "<stdin>:1:20: ")
	expectFmt(t, fmtCommand{Paths: stdin, Check: true}, neat, true, "", "")
	expectFmt(t, fmtCommand{Paths: stdin, Check: true}, messy, false, "<stdin>\n", "")
}
