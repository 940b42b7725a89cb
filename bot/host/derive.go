package host

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"wisp/bot/journal"
	"wisp/bot/link"
	"wisp/stats/polite"
)

const (
	triesSuffix = ".tries"
	maxTries    = 3
)

// derive gives a finished journal's result, and writes its replay beside it.
func derive(path string) (result link.Result, err error) {
	err = readJournal(path, polite.Reader, func(r *journal.Reader) (err error) {
		result.Game, err = r.Result()
		return err
	})
	if err != nil {
		return result, err
	}
	result.Replay = strings.TrimSuffix(path, journalSuffix) + ".w3g"
	err = readJournal(path, polite.Reader, func(r *journal.Reader) error {
		file, err := os.OpenFile(result.Replay, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
		if err != nil {
			return err
		}
		return errors.Join(r.WriteReplay(file, result.Game), file.Close())
	})
	return result, err
}

// readJournal takes a panic for damage, and so too a journal during whose reading
// the process has died several times. Otherwise one file could stop the bot at every start.
func readJournal(path string, pace func(io.Reader) io.Reader, read func(*journal.Reader) error) (err error) {
	tries, _ := os.ReadFile(path + triesSuffix) // none, as a rule
	defer os.Remove(path + triesSuffix)
	if len(tries) >= maxTries {
		return fmt.Errorf("%w: the bot died %d times while reading it", journal.ErrDamaged, len(tries))
	}
	_ = os.WriteFile(path+triesSuffix, append(tries, '.'), privateFile) // a full disk is no reason not to try
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%w: %v", journal.ErrDamaged, cause)
		}
	}()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := journal.Open(pace(file))
	if err != nil {
		return err
	}
	return read(reader)
}

func atOnce(src io.Reader) io.Reader { return src }
