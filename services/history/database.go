package history

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

//go:embed schema.sql
var schema string

// schemaVersion rises with any change to the schema or to what is put in it. A database of another is built afresh.
const schemaVersion = 5

// dialect is all that differs between the two databases.
type dialect struct {
	text, bytes, clustered string
	// time turns the microseconds in the column $1 into the database's own kind of time.
	time       string
	hasTable   string
	numbered   bool // parameters are written $1, $2 and so on
	rowsAtOnce int  // in one INSERT: a server wants few round trips, and SQLite's driver few parameters
}

var (
	sqliteDialect = dialect{
		text: "TEXT", bytes: "BLOB", clustered: "WITHOUT ROWID", time: "strftime('%Y-%m-%dT%H:%M:%fZ', $1 / 1e6, 'unixepoch')",
		hasTable: "SELECT count(*) FROM sqlite_schema WHERE name = 'baton_cursor'", rowsAtOnce: 8,
	}
	postgresDialect = dialect{
		// The collation compares bytes, as SQLite does.
		text: `TEXT COLLATE "C"`, bytes: "BYTEA", time: "to_timestamp($1 / 1e6)",
		hasTable: "SELECT count(to_regclass('baton_cursor'))", numbered: true, rowsAtOnce: 1000,
	}
)

// database is SQLite or PostgreSQL.
type database struct {
	*sql.DB
	dialect
	file string // SQLite's
}

// connections is enough for the writer and a few reports at once.
const connections = 8

// CheckURL refuses what can be no PostgreSQL URL, without repeating a password that it may hold.
func CheckURL(address string) error {
	_, err := pgx.ParseConfig(address)
	if err != nil || !strings.HasPrefix(address, "postgres://") && !strings.HasPrefix(address, "postgresql://") {
		return errors.New("--history-db must be a PostgreSQL URL, such as postgres://baton@db.example/baton; leave it out to use SQLite")
	}
	return nil
}

// openDatabase connects to nothing yet.
func openDatabase(address, dir string) (*database, error) {
	db := &database{dialect: postgresDialect}
	if address != "" {
		config, err := pgx.ParseConfig(address)
		if err != nil {
			return nil, CheckURL(address)
		}
		db.DB = stdlib.OpenDB(*config)
	} else {
		dir, err := filepath.Abs(dir)
		if err = errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil {
			return nil, err
		}
		db.dialect, db.file = sqliteDialect, filepath.Join(dir, "history.db")
		// A commit that a power cut takes back is read again from the streams, so commits need not be synced.
		const settings = "_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=cache_size(-32768)" +
			"&_pragma=temp_store(MEMORY)&_pragma=secure_delete(FAST)&_pragma=wal_autocheckpoint(16000)&_pragma=journal_size_limit(67108864)&_txlock=immediate"
		if db.DB, err = sql.Open("sqlite", "file:"+(&url.URL{Path: filepath.ToSlash(db.file)}).EscapedPath()+"?"+settings); err != nil {
			return nil, err
		}
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}

// isLost reports whether SQLite's file has been deleted or is damaged, given the error of its last use.
func (db *database) isLost(err error) bool {
	if db.file == "" {
		return false
	}
	_, gone := os.Stat(db.file)
	failure, ok := errors.AsType[*sqlite.Error](err)
	const primaryCode = 0xff
	return errors.Is(gone, os.ErrNotExist) || ok && slices.Contains([]int{sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB}, failure.Code()&primaryCode)
}

// discard closes SQLite, and deletes its files.
func (db *database) discard() error {
	_ = db.Close()
	return errors.Join(os.RemoveAll(db.file), os.RemoveAll(db.file+"-wal"), os.RemoveAll(db.file+"-shm"))
}

// bind writes a query's question marks as the database wants them. No query has one in a string.
func (d dialect) bind(query string) string {
	if !d.numbered {
		return query
	}
	var bound strings.Builder
	for n, part := range strings.Split(query, "?") {
		if n > 0 {
			bound.WriteString("$" + strconv.Itoa(n))
		}
		bound.WriteString(part)
	}
	return bound.String()
}

// each runs a query, and calls found after scanning each row into the destinations.
func (db *database) each(ctx context.Context, query string, args, into []any, found func()) error {
	rows, err := db.QueryContext(ctx, db.bind(query), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return err
		}
		found()
	}
	return rows.Err()
}

func (db *database) count(ctx context.Context, query string, args ...any) (n int64, err error) {
	err = db.each(ctx, query, args, []any{&n}, func() {})
	return n, err
}

type transaction struct {
	*sql.Tx
	dialect
}

func (db *database) transact(ctx context.Context, work func(transaction) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	if err := work(transaction{tx, db.dialect}); err != nil {
		return err
	}
	return tx.Commit()
}

func (tx transaction) exec(ctx context.Context, query string, args ...any) error {
	_, err := tx.ExecContext(ctx, tx.bind(query), args...)
	return err
}

// insert runs `before VALUES (…), (…) after` for all the rows, which are laid end to end in values.
func (tx transaction) insert(ctx context.Context, before, after string, columns int, values []any) error {
	var statement *sql.Stmt // The transaction closes it.
	prepared := 0
	for chunk := range slices.Chunk(values, columns*tx.rowsAtOnce) {
		var err error
		if len(chunk) != prepared {
			row := "(" + strings.Repeat("?, ", columns-1) + "?)"
			rows := strings.Repeat(row+", ", len(chunk)/columns-1) + row
			if statement, err = tx.PrepareContext(ctx, tx.bind(before+" VALUES "+rows+" "+after)); err != nil {
				return err
			}
			prepared = len(chunk)
		}
		// The driver starts a goroutine for each statement whose context can end. The transaction ends with ctx anyway.
		if _, err := statement.ExecContext(context.WithoutCancel(ctx), chunk...); err != nil {
			return err
		}
	}
	return nil
}

var (
	timeColumn = regexp.MustCompile(`{time (\w+)}`)
	created    = regexp.MustCompile(`CREATE (TABLE|VIEW) (\w+)`)
)

// create makes the tables and views, in the place of any that are there.
func (tx transaction) create(ctx context.Context, storeID string, erased int) error {
	for _, object := range slices.Backward(created.FindAllStringSubmatch(schema, -1)) {
		if err := tx.exec(ctx, "DROP "+object[1]+" IF EXISTS "+object[2]); err != nil {
			return fmt.Errorf("making way for a new schema: %w", err)
		}
	}
	words := strings.NewReplacer("{text}", tx.text, "{bytes}", tx.bytes, "{clustered}", tx.clustered)
	if _, err := tx.ExecContext(ctx, words.Replace(timeColumn.ReplaceAllString(schema, tx.time))); err != nil {
		return err
	}
	return tx.start(ctx, storeID, erased)
}

// empty keeps the tables, since others' views and grants may rest on them.
func (tx transaction) empty(ctx context.Context, storeID string, erased int) error {
	for _, object := range created.FindAllStringSubmatch(schema, -1) {
		if object[1] == "TABLE" {
			if err := tx.exec(ctx, "DELETE FROM "+object[2]); err != nil {
				return err
			}
		}
	}
	return tx.start(ctx, storeID, erased)
}

// start takes the erasures so far as applied, since the streams no longer give what they name.
func (tx transaction) start(ctx context.Context, storeID string, erased int) error {
	return tx.exec(ctx, "INSERT INTO baton_cursor VALUES (?, ?, 0, 0, ?, 0, 0)", schemaVersion, storeID, erased)
}
