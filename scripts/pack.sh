#!/usr/bin/env bash
# pack.sh FOLDER OUT [CUDA_LICENSE] adds the docs, the licences of all that is
# linked and checksums to a folder with a binary, and packs it into OUT.
set -euo pipefail
folder=$1 out=$2 cuda_license=${3:-}
name=$(basename "$folder")

# keep NAME DIR copies the licences in a folder.
keep() {
  local files
  mapfile -t files < <(find "$2/" -maxdepth 1 -type f -iregex '.*/\(.*licen[cs]e\|copying\|notice\|patents\)[^/]*' ! -name '*.go')
  if ((${#files[@]} == 0)); then
    echo "$2 has no licence file, so $1 cannot be packed" >&2
    exit 1
  fi
  install -D -m 644 -t "$folder/licenses/$1" "${files[@]}"
}

cp -r README.md LICENSE docs "$folder"
modules=$(go version -m "$folder/cure" | awk '$1 == "dep" { print $2 }')
for module in $modules; do
  keep "$module" "$(go list -m -f '{{.Dir}}' "$module")"
done
ollama=$(go list -m -f '{{.Dir}}' github.com/ollama/ollama)
keep llama.cpp "$ollama/llama/llama.cpp"
keep ggml "$ollama/ml/backend/ggml/ggml"
sed '/^$/q' "$ollama/ml/backend/ggml/ggml/src/ggml-cpu/llamafile/sgemm.cpp" >"$folder/licenses/ggml/llamafile.txt"
keep go "$(go env GOROOT)"
echo "GCC's libstdc++ and libgcc are linked under the GPL, version 3, with the GCC Runtime Library Exception, version 3.1." >"$folder/licenses/gcc.txt"
if [[ -n $cuda_license ]]; then
  [[ -f $cuda_license ]] || { echo "NVIDIA's licence was not found: set CUDA_LICENSE to the toolkit's EULA" >&2; exit 1; }
  install -D -m 644 "$cuda_license" "$folder/licenses/cuda/EULA.txt"
fi

(cd "$folder" && find . -type f ! -name SHA256SUMS -printf '%P\0' | sort -z | xargs -0 sha256sum >SHA256SUMS)
mkdir -p "$out"
tar --create --gzip --sort=name --owner=0 --group=0 --file "$out/$name.tar.gz" -C "$(dirname "$folder")" "$name"
(cd "$out" && sha256sum -- *.tar.gz >SHA256SUMS)
echo "$out/$name.tar.gz"
