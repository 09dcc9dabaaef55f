readonly GPU=nvidia-l4
MACHINE=n1-standard-8
main() { load; gcloud container node-pools create a -m "${MACHINE:-e2-small}" --accelerator type=$GPU; }
load() { (eval "$1"); builtin source ./gpu.env; }
main
