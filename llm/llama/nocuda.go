//go:build !cuda

package llama

func cudaBuild() string { return "" }

func startCUDA() cudaState { return cudaState{} }
