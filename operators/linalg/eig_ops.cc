#include <Eigen/Eigenvalues>
#include <cmath>
#include <complex>
#include <cstdint>

#include "paddle_ops/framework/op.h"
#include "paddle_ops/operators/linalg/matrices.h"

namespace paddle_ops {
namespace {

using ComplexMatrix = MatrixOf<Complex128>;

struct EigenPairs {
  bool is_hermitian = false;
  Input x;
  Output values;
  Output vectors;
  bool reads_upper = false;

  void Describe(Schema& s) {
    s.In("X", x);
    s.Out("Eigenvalues", values).Alias("Out");
    s.Out("Eigenvectors", vectors).Optional();
    if (is_hermitian) s.Choice("UPLO", reads_upper, {"L", "U"});
  }
  int64_t Infer(InferContext& c) const {
    const Shape batch = SquareBatch(c[x]);
    const DType complex = ComplexOf(c[x].dtype());
    c.Set(values, is_hermitian ? RealOf(complex) : complex,
          WithDims(batch, {c[x].dim(-1)}));
    c.Set(vectors, is_hermitian ? c[x].dtype() : complex, c[x].shape());
    return c[x].numel() > 0 ? batch.NumElements() : 0;
  }
  // A vector has length 1. As in LAPACK, a complex one is turned so that one of
  // its elements is real. For a general complex matrix, that is also positive.
  template <class Solver>
  void Put(KernelContext& c, int64_t index, const Solver& solver) const {
    Require(solver.info() == Eigen::Success, "the eigenvalues do not converge");
    PutMatrix<Complex128>(c, values, index,
                          solver.eigenvalues().template cast<Complex128>());
    if (!vectors) return;
    const bool is_positive = !is_hermitian && IsComplex(c[x].dtype());
    ComplexMatrix basis = solver.eigenvectors();
    for (auto column : basis.colwise()) {
      Eigen::Index real_row = reads_upper ? basis.rows() - 1 : 0;
      if (!is_hermitian) column.cwiseAbs2().maxCoeff(&real_row);
      if (const Complex128 pivot = column[real_row];
          is_positive || pivot.imag() != 0)
        column *= std::conj(pivot) / std::abs(pivot);
    }
    PutMatrix<Complex128>(c, vectors, index, basis);
  }
  void Run(KernelContext& c, int64_t count) const {
    const bool wanted = static_cast<bool>(vectors);
    for (int64_t i = 0; i < count; ++i) {
      ComplexMatrix matrix = MatrixAt<Complex128>(c, x, i);
      if (reads_upper) matrix = matrix.adjoint().eval();
      if (is_hermitian) matrix.triangularView<Eigen::StrictlyUpper>().setZero();
      Require(matrix.allFinite(), "a matrix holds a NaN or an infinity");
      if (is_hermitian) {
        Put(c, i,
            Eigen::SelfAdjointEigenSolver<ComplexMatrix>(
                matrix,
                wanted ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly));
      } else if (IsComplex(c[x].dtype())) {
        Put(c, i, Eigen::ComplexEigenSolver<ComplexMatrix>(matrix, wanted));
      } else {
        // This one keeps real eigenvalues real, and conjugate ones together.
        Put(c, i, Eigen::EigenSolver<Matrix>(matrix.real(), wanted));
      }
    }
  }
};

}  // namespace

void RegisterEig(OpRegistry& r) {
  for (const char* type : {"eig", "eigvals"})
    r.Add(OpDef<EigenPairs>(
              type,
              "The eigenvalues of each matrix, and their vectors as columns. "
              "The order and the signs may not be Paddle's.")
              .SharedKernel(kFloats)
              .SharedKernel(kComplexes));
  for (const char* type : {"eigh", "eigvalsh"})
    r.Add(OpDef<EigenPairs>(type,
                            "The ascending eigenvalues of each Hermitian "
                            "matrix, read from one triangle, and their "
                            "vectors. The signs of those may not be Paddle's.",
                            {.is_hermitian = true})
              .SharedKernel(kFloats)
              .SharedKernel(kComplexes));

  for (const char* name : {"eig", "eigvals", "eigh"})
    r.Add(PirForm{.name = name, .results = {"Eigenvalues", "Eigenvectors"}});
  r.Add(PirForm{.name = "eigvalsh",
                .results = {"Eigenvalues", ""},
                .renamed = {{"uplo", "UPLO"}}});
}

}  // namespace paddle_ops
