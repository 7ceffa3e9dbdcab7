// One small kernel for each facility that existing kernels take from the toolkit.
#include <Eigen/Dense>
#include <complex>
#include <sstream>

#include "cpu_kernel.h"
#include "cpu_kernel_utils.h"
#include "cust_cpu_utils.h"
#include "log.h"
#include "securec.h"
#include "status.h"

namespace aicpu {
namespace {

using Context = CpuKernelContext;

template <class T>
T* Data(const Tensor* tensor) {
  return static_cast<T*>(tensor->GetData());
}

// Text leaves as bytes, in an output whose length depends on the data.
uint32_t Say(Context& context, const std::string& text) {
  Tensor* output = context.Output(0);
  output->GetTensorShape()->SetDimSizes({static_cast<int64_t>(text.size())});
  return memcpy_s(output->GetData(), output->GetDataSize(), text.data(), text.size());
}

template <class T>
uint32_t SquareAs(Context& context) {
  const T* x = Data<T>(context.Input(0));
  T* y = Data<T>(context.Output(0));
  return CpuKernelUtils::ParallelFor(context, context.Input(0)->NumElements(), 1,
                                     [&](int64_t begin, int64_t end) {
                                       for (int64_t i = begin; i < end; ++i) y[i] = x[i] * x[i];
                                     });
}

uint32_t Square(Context& context) {
  switch (context.Input(0)->GetDataType()) {
    case DT_FLOAT16: return SquareAs<Eigen::half>(context);
    case DT_BFLOAT16: return SquareAs<Eigen::bfloat16>(context);
    case DT_COMPLEX64: return SquareAs<std::complex<float>>(context);
    case DT_COMPLEX128: return SquareAs<std::complex<double>>(context);
    default: return KERNEL_STATUS_PARAM_INVALID;
  }
}

uint32_t Invert(Context& context) {
  Eigen::Map<Eigen::Matrix2d>(Data<double>(context.Output(0))) =
      Eigen::Map<Eigen::Matrix2d>(Data<double>(context.Input(0))).inverse();
  return KERNEL_STATUS_OK;
}

uint32_t Copy(Context& context) {
  const Tensor* x = context.Input(0);
  const Tensor* y = context.Output(0);
  if (memset_s(y->GetData(), y->GetDataSize(), 7, y->GetDataSize()) != EOK ||
      memcpy_s(y->GetData(), y->GetDataSize(), x->GetData(), x->GetDataSize()) != EOK) {
    return KERNEL_STATUS_PARAM_INVALID;
  }
  return KERNEL_STATUS_OK;
}

// clang-format off
uint32_t Checks(Context& context) {
  KERNEL_LOG_DEBUG("no arguments");
  KERNEL_LOG_INFO("%d", 1);
  KERNEL_LOG_WARN("%d", 2);
  KERNEL_LOG_EVENT("%d", 3);
  CUST_KERNEL_LOG_WARNING(context, "no arguments");
  KERNEL_CHECK_NULLPTR(context.GetAttr("n"), KERNEL_STATUS_PARAM_INVALID, "n is absent")
  const int n = static_cast<int>(context.GetAttr("n")->GetInt());
  KERNEL_CHECK_FALSE(n != 1, KERNEL_STATUS_PARAM_INVALID, "n is %d", n)
  KERNEL_HANDLE_ERROR(n == 2 ? 1 : 0, "step %s failed", "two")
  if (n == 3) {
    CUST_KERNEL_LOG_ERROR(context, "n reached %d", n);
    return KERNEL_STATUS_PARAM_INVALID;
  }
  auto status = KERNEL_STATUS_OK;
  status = Say(context, "passed");
  return status;
}
// clang-format on

template <class T>
void Print(std::ostream& out, const T& value) {
  out << value;
}

void Print(std::ostream& out, const TensorShape& shape) {
  for (const int64_t dim : shape.GetDimSizes()) out << dim << 'x';
}

void Print(std::ostream& out, const Tensor& tensor) {
  Print(out, *tensor.GetTensorShape());
  out << *Data<int32_t>(&tensor);
}

template <class T>
void Print(std::ostream& out, const std::vector<T>& list) {
  out << '[';
  for (const T& item : list) {
    Print(out, item);
    out << ';';
  }
  out << ']';
}

// Prints the attribute `value`, as read by the getter that `getter` names.
uint32_t Attribute(Context& context) {
  const std::string getter = context.GetAttr("getter")->GetString();
  const AttrValue& value = *context.GetAttr("value");
  std::ostringstream out;
#define READ(Kind, dereference)                                   \
  if (getter == #Kind) Print(out, dereference value.Get##Kind()); \
  if (getter == "List" #Kind) Print(out, value.GetList##Kind());
  READ(Int, )
  READ(Float, )
  READ(Bool, )
  READ(String, )
  READ(DataType, )
  READ(TensorShape, *)
  READ(Tensor, *)
  if (getter == "ListListInt") Print(out, value.GetListListInt());
  return Say(context, out.str());
}

uint32_t Names(Context& context) {
  std::string names;
  for (uint32_t i = 0; i < context.GetInputsSize(); ++i) {
    names += CpuKernelUtils::GetTensorName(context.Input(i)) + " ";
  }
  return Say(context, names + CpuKernelUtils::GetTensorName(context.Output(0)));
}

uint32_t Defined(Context& context) { return Say(context, GREETING); }
uint32_t Plain(Context& context) { return Say(context, "plain"); }
uint32_t Second(Context& context) { return Say(context, "V2"); }

template <uint32_t (*Function)(Context&)>
struct Kernel : CpuKernel {
  uint32_t Compute(Context& context) override { return Function(context); }
};

}  // namespace

#define REGISTER(Name)                      \
  static const char* const k##Name = #Name; \
  REGISTER_CPU_KERNEL(k##Name, Kernel<Name>)
REGISTER(Square);
REGISTER(Invert);
REGISTER(Copy);
REGISTER(Checks);
REGISTER(Attribute);
REGISTER(Names);
REGISTER(Defined);

static const char* const kV2First = "V2First";
REGISTER_CPU_KERNELV2(kV2First, Kernel<Second>);
REGISTER_CPU_KERNEL(kV2First, Kernel<Plain>);
static const char* const kV2Last = "V2Last";
REGISTER_CPU_KERNEL(kV2Last, Kernel<Plain>);
REGISTER_CPU_KERNELV2(kV2Last, Kernel<Second>);

}  // namespace aicpu
