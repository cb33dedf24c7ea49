//go:build !cuda

package llama

func cudaBuild() string { return "" }

func startCUDA() cudaState { return cudaState{} }

func shareGPUs() (release func()) { return func() {} }

func ownGPUs() (release func()) { return func() {} }
