package w3map

import "wisp/w3gs"

// releases was derived from the scripts that Luashine/jass-history keeps, with
// their CRLF line ends. From 1.30 on no SHA-1 covers the scripts.
var releases = []release{
	{
		first: w3gs.Version{Minor: 24, Patch: 0}, last: w3gs.Version{Minor: 28, Patch: 5},
		common: savedScript{
			sum: 0x32ea6cf8, length: 166690, words: "34bdd3de7627e90ebef1ffea96d34b7172978398",
			tail: "20737472696e672066696c656e616d652072657475726e73206e6f7468696e670d0a",
		},
		blizzard: savedScript{
			sum: 0xcc4e5cf6, length: 618537, words: "799db7b4bc69b2f23d7fe969eb10fe288e0ea68c",
			tail: "4372656174654974656d28696e4974656d49442c20782c2079290d0a656e6466756e6374696f6e0d0a",
		},
	},
	{
		first: w3gs.Version{Minor: 29, Patch: 0}, last: w3gs.Version{Minor: 29, Patch: 0},
		common: savedScript{
			sum: 0x74ab9a03, length: 178277, words: "226f66e862be16a72c4965b7802933aa348afb89",
			tail: "6c65616e20696e636c756465426f6e757365732072657475726e7320696e74656765720d0a",
		},
		blizzard: savedScript{
			sum: 0x88c5b109, length: 631213, words: "6f8ee6fff1ebe4ebe7251938cbf9edeb5edebc16",
			tail: "75726e204372656174654974656d28696e4974656d49442c20782c2079290d0a656e6466756e6374696f6e0d0a",
		},
	},
	{
		first: w3gs.Version{Minor: 29, Patch: 2}, last: w3gs.Version{Minor: 29, Patch: 2},
		common: savedScript{
			sum: 0x37b53e17, length: 178677, words: "e877c35b710d709fe32aa9d1cc7a10dfca4a6fd9",
			tail: "202020202020202020202020202020202020202074616b6573207265616c2064616d6167652072657475726e73206e6f7468696e67",
		},
		blizzard: savedScript{
			sum: 0x88c5b109, length: 631613, words: "14ef104dccd06dc6821a041d033e713904600d86",
			tail: "64697573290d0a0d0a2020202072657475726e204372656174654974656d28696e4974656d49442c20782c2079290d0a656e6466756e6374696f6e0d0a",
		},
	},
	{
		first: w3gs.Version{Minor: 30, Patch: 0}, last: w3gs.Version{Minor: 30, Patch: 1},
		common:   savedScript{sum: 0x805e5345},
		blizzard: savedScript{sum: 0x326099dd},
	},
	{
		first: w3gs.Version{Minor: 30, Patch: 2}, last: w3gs.Version{Minor: 30, Patch: 4},
		common:   savedScript{sum: 0x79d8a038},
		blizzard: savedScript{sum: 0x326099dd},
	},
	{
		first: w3gs.Version{Minor: 31, Patch: 1}, last: w3gs.Version{Minor: 31, Patch: 1},
		common:   savedScript{sum: 0xed830ebe},
		blizzard: savedScript{sum: 0xf90ff5bb},
	},
}
