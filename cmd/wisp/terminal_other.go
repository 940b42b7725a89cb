//go:build !unix

package main

// surviveBackgroundReads has nothing to do where there is no job control.
func surviveBackgroundReads() {}
