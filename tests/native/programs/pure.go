// Built as a PIE without cgo, this loads preloaded libraries but never calls the C library.
package main

func main() {
	state := uint64(1)
	for i := 0; i < 200000000; i++ {
		state = state*6364136223846793005 + 1
	}
	println(state)
}
