// A Go host that uses the C API as Paddle's Go binding does: it includes the single headers, reads
// the structs' fields, never destroys its config, and leaves its handles to finalizers.
// Usage: go_host PROGRAM PARAMETERS CASE
package main

// #cgo LDFLAGS: -lpaddle_inference_c
// #include <stdlib.h>
// #include "pd_common.h"
// #include "pd_config.h"
// #include "pd_predictor.h"
// #include "pd_tensor.h"
// #include "pd_types.h"
// #include "pd_utils.h"
import "C"

import (
	"bytes"
	"encoding/binary"
	"log"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"unsafe"
)

const headerBytes = 128

type array struct {
	dims   []int32
	values []float32
}

type predictor struct{ c *C.PD_Predictor }
type tensor struct{ c *C.PD_Tensor }

func check(holds bool, what string) {
	if !holds {
		log.Fatalf("%s: %s", what, C.GoString(C.PD_GetLastError()))
	}
}

func readArray(path string) array {
	contents, err := os.ReadFile(path)
	check(err == nil, path)
	header, body := contents[:headerBytes], contents[headerBytes:]
	result := array{values: make([]float32, len(body)/4)}
	for _, digits := range regexp.MustCompile(`\d+`).FindAll(header[bytes.IndexByte(header, '('):], -1) {
		dim, _ := strconv.Atoi(string(digits))
		result.dims = append(result.dims, int32(dim))
	}
	check(binary.Read(bytes.NewReader(body), binary.LittleEndian, result.values) == nil, path)
	return result
}

func newPredictor(c *C.PD_Predictor) *predictor {
	check(c != nil, "creating a predictor")
	result := &predictor{c}
	runtime.SetFinalizer(result, func(p *predictor) { C.PD_PredictorDestroy(p.c) })
	return result
}

func newTensor(c *C.PD_Tensor) *tensor {
	check(c != nil, "taking a handle")
	result := &tensor{c}
	runtime.SetFinalizer(result, func(t *tensor) { C.PD_TensorDestroy(t.c) })
	return result
}

func load(program, parameters string) *predictor {
	cProgram, cParameters := C.CString(program), C.CString(parameters)
	defer C.free(unsafe.Pointer(cProgram))
	defer C.free(unsafe.Pointer(cParameters))
	config := C.PD_ConfigCreate()
	C.PD_ConfigSetModel(config, cProgram, cParameters)
	C.PD_ConfigSwitchIrOptim(config, C.PD_Bool(C.TRUE))
	C.free(unsafe.Pointer(C.PD_ConfigShapeRangeInfoPath(config)))
	return newPredictor(C.PD_PredictorCreate(config))
}

func (p *predictor) run(x array) array {
	inputs, outputs := C.PD_PredictorGetInputNames(p.c), C.PD_PredictorGetOutputNames(p.c)
	defer C.PD_OneDimArrayCstrDestroy(inputs)
	defer C.PD_OneDimArrayCstrDestroy(outputs)
	input := newTensor(C.PD_PredictorGetInputHandle(p.c, *inputs.data))
	output := newTensor(C.PD_PredictorGetOutputHandle(p.c, *outputs.data))
	defer runtime.KeepAlive([]any{p, input, output})

	C.PD_TensorReshape(input.c, C.size_t(len(x.dims)), (*C.int32_t)(&x.dims[0]))
	C.PD_TensorCopyFromCpuFloat(input.c, (*C.float)(&x.values[0]))
	check(C.PD_PredictorRun(p.c) != 0, "running")
	check(C.PD_TensorGetDataType(output.c) == C.PD_DATA_FLOAT32, "the dtype")

	var shape *C.struct_PD_OneDimArrayInt32 = C.PD_TensorGetShape(output.c)
	defer C.PD_OneDimArrayInt32Destroy(shape)
	var place C.PD_PlaceType
	var count C.int32_t
	data := C.PD_TensorDataFloat(output.c, &place, &count)
	check(data != nil && place == C.PD_PLACE_CPU, "the output")
	return array{
		dims:   append([]int32{}, unsafe.Slice((*int32)(shape.data), shape.size)...),
		values: append([]float32{}, unsafe.Slice((*float32)(data), count)...),
	}
}

func agrees(got, want array) bool {
	if !reflect.DeepEqual(got.dims, want.dims) || len(got.values) != len(want.values) {
		return false
	}
	for i, value := range want.values {
		if !(math.Abs(float64(got.values[i]-value)) <= 1e-3*(1+math.Abs(float64(value)))) {
			return false
		}
	}
	return true
}

func main() {
	check(len(os.Args) == 4, "usage: go_host PROGRAM PARAMETERS CASE")
	x := readArray(filepath.Join(os.Args[3], "x.npy"))
	want := readArray(filepath.Join(os.Args[3], "expected_0.npy"))
	first := load(os.Args[1], os.Args[2])
	var group sync.WaitGroup
	for _, p := range []*predictor{first, newPredictor(C.PD_PredictorClone(first.c))} {
		group.Add(1)
		go func(p *predictor) {
			defer group.Done()
			for i := 0; i < 2; i++ {
				check(agrees(p.run(x), want), "the answer")
				runtime.GC()
			}
		}(p)
	}
	group.Wait()
	runtime.GC()
}
