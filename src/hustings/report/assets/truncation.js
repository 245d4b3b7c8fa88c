// Draws of y ~ N(mean, covariance) given that every entry is positive, however unlikely that is.
//
// Expectation propagation fits a Gaussian "site" exp(shift y - precision y² / 2) to each bound. The
// entries are then drawn in turn, each from its conditional under the sites still to come, truncated
// at 0. Importance weights make that exact, and their mean is the chance of the whole region.

const LOG_ROOT_TWO_PI = Math.log(2 * Math.PI) / 2;
const ERFC = [0.17087277, -0.82215223, 1.48851587, -1.13520398, 0.27886807, -0.18628806, 0.09678418, 0.37409196, 1.00002368, -1.26551223];

// Seeded, so that a link shows everyone the same figures.
function randomStream(seed) {
  const uniform = () => {
    seed = (seed + 0x9e3779b9) | 0;
    let bits = Math.imul(seed ^ (seed >>> 16), 0x21f0aaad);
    bits = Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
    return (((bits ^ (bits >>> 15)) >>> 0) + 0.5) / 2 ** 32;
  };
  const normal = () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
  return { uniform, normal };
}

// log Φ(z), from a Chebyshev fit to erfc whose relative error is 1e-7 in both tails.
function logCdf(z) {
  const t = 1 / (1 + Math.abs(z) / Math.SQRT2 / 2);
  let series = 0;
  for (let i = 0; i < ERFC.length; i++) series = series * t + ERFC[i];
  const tail = Math.log(t / 2) - (z * z) / 2 + series;
  return z < 0 ? tail : Math.log1p(-Math.exp(tail));
}

// A standard normal above `least`. Far out, it is Robert's (1995) exponential rejection.
function normalAbove(least, random) {
  const rate = (least + Math.sqrt(least * least + 4)) / 2;
  while (Number.isFinite(rate)) {
    const z = least < 0 ? random.normal() : least - Math.log(random.uniform()) / rate;
    if (least < 0 ? z > least : Math.log(random.uniform()) < -((z - rate) ** 2) / 2) return z;
  }
  return NaN;
}

function dot(a, b, length = a.length) {
  let sum = 0;
  for (let i = 0; i < length; i++) sum += a[i] * b[i];
  return sum;
}

function addTimes(target, factor, source) {
  for (let i = 0; i < source.length; i++) target[i] += factor * source[i];
}

// Rows of the lower triangle.
function cholesky(matrix) {
  const rows = [];
  matrix.forEach((entries, i) => {
    const row = new Float64Array(i + 1);
    for (let j = 0; j < i; j++) row[j] = (entries[j] - dot(row, rows[j], j)) / rows[j][j];
    row[i] = Math.sqrt(Math.max(entries[i] - dot(row, row, i), 1e-16));
    rows.push(row);
  });
  return rows;
}

function forwardSolve(rows, values) {
  const solved = new Float64Array(rows.length);
  for (let i = 0; i < rows.length; i++) solved[i] = (values[i] - dot(rows[i], solved, i)) / rows[i][i];
  return solved;
}

function backSolve(rows, values) {
  for (let i = rows.length - 1; i >= 0; i--) {
    const solved = values[i] / rows[i][i];
    addTimes(values, -solved, rows[i]);
    values[i] = solved;
  }
  return values;
}

// The sites, and the mean and covariance that the prior has with them.
function fitSites(priorMean, priorCovariance) {
  const [mean, covariance] = [priorMean.slice(), priorCovariance.map((row) => row.slice())];
  const [precision, shift] = [0, 1].map(() => new Float64Array(mean.length));
  for (let sweep = 0, moved = true; moved && sweep < 12; sweep++) {
    moved = false;
    for (let i = 0; i < mean.length; i++) {
      const own = covariance[i][i];
      const variance = 1 / (1 / own - precision[i]);
      const centre = variance * (mean[i] / own - shift[i]);
      const z = centre / Math.sqrt(variance);
      const hazard = Math.exp((-z * z) / 2 - LOG_ROOT_TWO_PI - logCdf(z));
      const wantedMean = centre + Math.sqrt(variance) * hazard;
      const wanted = variance * Math.min(Math.max(1 - hazard * (hazard + z), 1e-4), 1);
      // A site that is nearly right is left alone, since the weights will mend it.
      if (!(Math.abs(wantedMean - mean[i]) > 0.02 * Math.sqrt(own) || Math.abs(wanted / own - 1) > 0.05)) continue;
      moved = true;
      precision[i] += 1 / wanted - 1 / own;
      shift[i] += wantedMean / wanted - mean[i] / own;
      const column = covariance[i].slice();
      addTimes(mean, (wantedMean - mean[i]) / own, column);
      covariance.forEach((row, j) => addTimes(row, (column[j] * (wanted - own)) / own ** 2, column));
    }
  }
  return { mean, covariance, precision, shift };
}

// `draw` gives one y with its log weight. `solve` applies the inverse of the covariance.
function positiveNormal(priorMean, priorCovariance) {
  const { mean, covariance, precision, shift } = fitSites(priorMean, priorCovariance);
  const [prior, fitted] = [priorCovariance, covariance].map(cholesky);
  const logSize = (rows, centre) => {
    const standard = forwardSolve(rows, centre);
    return total(rows.map((row, i) => Math.log(row[i]))) + dot(standard, standard) / 2;
  };
  const logSites = logSize(fitted, mean) - logSize(prior, priorMean);
  const standard = new Float64Array(mean.length);

  function draw(random) {
    const y = new Float64Array(mean.length);
    let logWeight = logSites;
    for (let i = 0; i < y.length; i++) {
      const [centre, width] = [mean[i] + dot(fitted[i], standard, i), fitted[i][i]];
      const sd = 1 / Math.sqrt(1 / width ** 2 - precision[i]);
      const z = (centre / width ** 2 - shift[i]) * sd;
      y[i] = sd * (z + normalAbove(-z, random));
      standard[i] = (y[i] - centre) / width;
      logWeight += Math.log(sd / width) + (z * z - (centre / width) ** 2) / 2 + logCdf(z);
    }
    return { y, logWeight: Number.isFinite(logWeight) ? logWeight : -Infinity };
  }
  return { draw, solve: (values) => backSolve(prior, forwardSolve(prior, values)) };
}
