"""Prove the three headline results, save their certificates, and replay them."""

import exactnet as en

extraction = en.check("floor-relu/lemma-3.2", N=2, L=12)
newman = en.check("rational/newman", r=100)
separation = en.check("rational/theorem-1.2", k=10)

for name, result in (("extraction", extraction), ("newman", newman), ("separation", separation)):
    result.save(f"{name}.json")
    print(f"{en.verify(f'{name}.json').verdict}: {result.statement}\n")

print(f"Newman's true error at r = 100 is {float(newman.measured['sup_error'].upper):.6e}.")
print(f"The L1 distance is at least {separation.measured['l1_lower_bound']}.")
