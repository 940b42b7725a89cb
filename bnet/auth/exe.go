package auth

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"wisp/w3gs"
)

// Exe is what a client says of its program in the version check.
type Exe struct {
	Version  uint32 // a byte for each part: 1.26.0.1 is 0x011A0001
	Checksum uint32
	Info     string // name, date and size; PvPGN does not require it
}

// A realm's formula is fixed for each version, so the checksums are constants.
// These are the ones in PvPGN's shipped table, for both products.
var knownExes = map[[2]uint8]Exe{
	{24, 0}: {Version: 0x011800E4, Checksum: 0xF3C22F0B},
	{24, 1}: {Version: 0x011801E6, Checksum: 0xCAA59E30},
	{24, 2}: {Version: 0x011802EA, Checksum: 0x307C4598},
	{24, 3}: {Version: 0x011803F0, Checksum: 0x2A7B4A96},
	{24, 4}: {Version: 0x011804F3, Checksum: 0xDE4443C5},
	{25, 1}: {Version: 0x011901FD, Checksum: 0x41A8664C},
	{26, 0}: {Version: 0x011A0001, Checksum: 0xF2E7CEC2},
	{27, 0}: {Version: 0x011B0010, Checksum: 0x960947FD},
	{27, 1}: {Version: 0x011B01AD, Checksum: 0x4026B5B0},
	{28, 0}: {Version: 0x011C0025, Checksum: 0xE00C3096},
	{28, 1}: {Version: 0x011C01C5, Checksum: 0x1FBDE0FD},
	{28, 2}: {Version: 0x011C02E3, Checksum: 0x2DC96BF5},
	{28, 4}: {Version: 0x011C04B8, Checksum: 0xCE7BB7EE},
	{28, 5}: {Version: 0x011C0500, Checksum: 0x60743FC9},
}

// KnownExe gives the constants that a stock PvPGN expects for v, if it lists v.
func KnownExe(v w3gs.Version) (Exe, bool) {
	exe, ok := knownExes[[2]uint8{v.Minor, v.Patch}]
	return exe, ok
}

const lastWithLibraries = 28 // later versions check the program alone

// GameFiles are the paths of the files that the version check reads, the program first.
type GameFiles []string

// FindGameFiles finds v's files in dir, in any letter case.
func FindGameFiles(dir string, v w3gs.Version) (GameFiles, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	wanted := [][]string{{"Warcraft III.exe"}}
	if v.Minor <= lastWithLibraries {
		// Where both programs exist, the second is only a launcher.
		wanted = [][]string{{"war3.exe", "Warcraft III.exe"}, {"Storm.dll"}, {"game.dll"}}
	}
	var files GameFiles
	for _, names := range wanted {
		name := firstPresent(entries, names)
		if name == "" {
			return nil, fmt.Errorf("%s holds no %s", dir, strings.Join(names, " or "))
		}
		files = append(files, filepath.Join(dir, name))
	}
	return files, nil
}

func firstPresent(entries []fs.DirEntry, names []string) string {
	for _, name := range names {
		if i := slices.IndexFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) }); i >= 0 {
			return entries[i].Name()
		}
	}
	return ""
}

// Exe answers a realm's version check from the files.
func (g GameFiles) Exe(formula, mpqName string) (Exe, error) {
	program, err := os.Stat(g[0])
	if err != nil {
		return Exe{}, err
	}
	contents := make([][]byte, len(g))
	for i, path := range g {
		if contents[i], err = os.ReadFile(path); err != nil {
			return Exe{}, err
		}
	}
	checksum, err := CheckRevision(formula, mpqName, contents...)
	if err != nil {
		return Exe{}, err
	}
	info := fmt.Sprintf("%s %s %d", program.Name(), program.ModTime().UTC().Format("01/02/06 15:04:05"), program.Size())
	return Exe{productVersion(contents[0]), checksum, info}, nil
}

// productVersion reads the VS_FIXEDFILEINFO of a Windows program, or gives 0.
func productVersion(program []byte) uint32 {
	const signature = "\xBD\x04\xEF\xFE\x00\x00\x01\x00"
	_, info, _ := bytes.Cut(program, []byte(signature))
	if len(info) < 16 {
		return 0
	}
	return binary.BigEndian.Uint32([]byte{info[10], info[8], info[14], info[12]})
}
